/** The agent's inputs and blackboard, with this tick's changes marked. */

import { useState } from "react";
import type { Declared, Value } from "../api";
import type { Moment } from "../app/useMoment";
import { CommandForm } from "../live/CommandForm";
import type { Game } from "../live/useGame";
import { clamp } from "../numbers";
import { IconButton } from "../ui/Icon";
import { Notice, Panel } from "../ui/Panel";
import { brief } from "../words";

interface Props {
  moment: Moment | null;
  isOld: boolean;
  game: Game | null;
}

export function Values({ moment, isOld, game }: Props) {
  return (
    <Panel label="Values" isOld={isOld}>
      {moment ? (
        <Tables key={moment.agent} moment={moment} game={game} />
      ) : (
        <Notice title="Nothing to show" />
      )}
    </Panel>
  );
}

function Tables({ moment: { agent, frame, definition }, game }: { moment: Moment; game: Game | null }) {
  // `text` is what the box began with. It is only a picture of the value, and so must never be sent back.
  const [editing, setEditing] = useState<{ name: string; text: string } | null>(null);
  const inputs = new Map(Object.entries(frame.inputs));
  const declared = new Map(
    [...definition.inputs, ...definition.blackboard].map((entry) => [entry.name, entry]),
  );
  const entries = Object.entries(frame.blackboard);
  if (!definition.inputs.length && !entries.length) return <Notice title="No inputs or blackboard" />;

  return (
    <div className="scroll">
      {definition.inputs.length > 0 && <h3 className="section">Inputs</h3>}
      <ul aria-label="Inputs">
        {definition.inputs.map(({ name }) => (
          <li
            key={name}
            className="value"
            data-changed={frame.changed.includes(name)}
            data-unread={frame.unread.includes(name)}
          >
            <Entry
              name={name}
              value={inputs.get(name)}
              declared={declared.get(name)}
              isUnread={frame.unread.includes(name)}
            />
          </li>
        ))}
      </ul>
      {entries.length > 0 && <h3 className="section">Blackboard</h3>}
      <ul aria-label="Blackboard">
        {entries.map(([name, value]) => (
          <li key={name} className="value" data-changed={frame.changed.includes(name)}>
            <Entry name={name} value={value} declared={declared.get(name)} />
            {game && (
              <IconButton
                icon={editing?.name === name ? "close" : "edit"}
                label={`Change ${name}`}
                onClick={() =>
                  setEditing(editing?.name === name ? null : { name, text: JSON.stringify(value) })
                }
              />
            )}
            {game && editing?.name === name && (
              <CommandForm
                button="Set"
                onSubmit={async (field, anyway) => {
                  if (field("value") !== editing.text)
                    await game.command({ do: "set", agent, key: name, value: field("value"), anyway });
                  setEditing((now) => (now === editing ? null : now));
                }}
              >
                <input
                  className="grow mono"
                  name="value"
                  aria-label={`New value of ${name}`}
                  defaultValue={editing.text}
                  required
                  autoComplete="off"
                  ref={selectOnce}
                  onKeyDown={(event) => event.key === "Escape" && setEditing(null)}
                />
              </CommandForm>
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}

function selectOnce(input: HTMLInputElement | null) {
  input?.focus();
  input?.select();
}

interface EntryProps {
  name: string;
  value: Value | undefined;
  declared: Declared | undefined;
  isUnread?: boolean;
}

function Entry({ name, value, declared, isUnread }: EntryProps) {
  const [min, max] = [Number(declared?.min ?? NaN), Number(declared?.max ?? NaN)];
  const share = typeof value === "number" && Number.isFinite(max - min) ? (value - min) / (max - min) : NaN;
  const note = isUnread ? "\nNo decision read it on this tick, so it may be out of date." : "";
  return (
    <>
      <span className="value-name clip" title={name}>
        {name}
      </span>{" "}
      <span
        className="value-text clip mono"
        data-value={value === null || typeof value === "boolean" ? `${value}` : undefined}
        title={value === undefined ? "No decision has read it yet." : `${JSON.stringify(value)}${note}`}
      >
        {value === undefined ? "not read" : brief(value)}
      </span>
      {Number.isFinite(share) && (
        <i className="value-range" style={{ backgroundSize: `${clamp(share, 0, 1) * 100}%` }} />
      )}
    </>
  );
}
