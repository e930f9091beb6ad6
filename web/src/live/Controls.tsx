/** Breakpoints, and a way to send the agent a message. */

import { useMemo, useState } from "react";
import type { Agent, Definition, NewBreakpoint } from "../api";
import { isChoice, outlineOf } from "../outline";
import { Icon, IconButton } from "../ui/Icon";
import { several } from "../words";
import { CommandForm } from "./CommandForm";
import { SendForm } from "./SendForm";
import type { Game } from "./useGame";

type Kind = NewBreakpoint["kind"];

const HINTS: Record<Kind, string> = {
  state: "Name or path",
  behavior: "Name or path",
  message: "Name",
  expression: "health < 20",
};

interface Props {
  game: Game;
  agent: Agent;
  definition: Definition | undefined;
  selected: string | null;
  onVisit(agent: number, tick: number): void;
}

export function Controls({ game, agent, definition, selected, onVisit }: Props) {
  const [kind, setKind] = useState<Kind>("state");
  const [text, setText] = useState("");
  const [forAll, setForAll] = useState(false);
  const suggestions = useMemo(() => definition && <Suggestions definition={definition} />, [definition]);

  // Selecting a state or behavior fills the form in.
  const [filledFrom, setFilledFrom] = useState<string | null>(null);
  const part = definition && outlineOf(definition).parts.get(selected ?? "");
  if (part && isChoice(part) && part.id !== filledFrom) {
    setFilledFrom(part.id);
    setKind(part.kind as Kind);
    setText(part.path);
  }

  const add = (_: unknown, anyway: boolean) =>
    game
      .command({ do: "add_breakpoint", kind, text: text.trim(), agent: forAll ? null : agent.id, anyway })
      .then(() => setText((now) => (now === text ? "" : now)));

  return (
    <div className="scroll">
      <h3 className="section">
        <span className="grow">Breakpoints</span>
        <label className="breakpoint-scope">
          <input type="checkbox" checked={forAll} onChange={(event) => setForAll(event.target.checked)} />
          {kind === "message" ? "In any watched agent" : "In any agent"}
        </label>
      </h3>
      <CommandForm button="Add" onSubmit={add}>
        <select
          aria-label="Kind of breakpoint"
          value={kind}
          onChange={(event) => setKind(event.target.value as Kind)}
        >
          {Object.keys(HINTS).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <input
          className="grow"
          aria-label="Break on"
          placeholder={HINTS[kind]}
          list={`known-${kind}`}
          required
          autoComplete="off"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </CommandForm>
      <ul aria-label="Breakpoints">
        {game.breakpoints.map((point) => (
          <li key={point.id} className="breakpoint" aria-current={point.id === game.hit?.breakpoint}>
            <Icon name="breakpoint" />
            <span className="grow clip" title={point.text}>
              <span className="faint">{point.kind}</span> {point.text}
            </span>
            <span className="faint">
              {point.agent === null
                ? "any agent"
                : point.agent === agent.id
                  ? agent.name
                  : `agent #${point.agent}`}{" "}
              · {several(point.hits, "hit")}
            </span>
            <IconButton
              icon="close"
              label={`Remove ${point.text}`}
              onClick={() => game.attempt({ do: "remove_breakpoint", id: point.id })}
            />
          </li>
        ))}
      </ul>
      <h3 className="section">Send {agent.name} a message</h3>
      <SendForm game={game} agent={agent.id} definition={definition?.id} />
      {game.errors.length > 0 && (
        <>
          <h3 className="section">Errors</h3>
          <ul aria-label="Errors">
            {game.errors.map((error) => (
              <li key={`${error.tick} ${error.text}`}>
                <button
                  type="button"
                  className="event"
                  data-tone="danger"
                  onClick={() => onVisit(error.agent, error.tick)}
                >
                  <span className="tag">{error.tick}</span>{" "}
                  <span className="grow">
                    {error.text} <span className="faint">{several(error.count, "time")}</span>
                  </span>
                </button>
              </li>
            ))}
          </ul>
        </>
      )}
      {suggestions}
    </div>
  );
}

function Suggestions({ definition }: { definition: Definition }) {
  const { choices } = outlineOf(definition);
  const pathsOf = (kind: Kind) => choices.filter((part) => part.kind === kind).map(({ path }) => path);
  const known = { state: pathsOf("state"), behavior: pathsOf("behavior") };
  return Object.entries(known).map(([kind, names]) => (
    <datalist key={kind} id={`known-${kind}`}>
      {[...new Set(names)].map((name) => (
        <option key={name} value={name} />
      ))}
    </datalist>
  ));
}
