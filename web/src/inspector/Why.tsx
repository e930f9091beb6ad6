/** Why the agent does what it does, and why not something else. */

import { useMemo } from "react";
import { type Explanation, getWhy, getWhyNot } from "../api";
import type { Moment } from "../app/useMoment";
import { outlineOf } from "../outline";
import { type Answer, useQuery } from "../useQuery";
import { Sentence } from "./Sentence";

const DELAY_MS = 200;

interface Props {
  moment: Moment;
  selected: string | null;
  onSelect(id: string | null): void;
  onSeek(tick: number): void;
}

export function Why({ moment, selected, onSelect, onSeek }: Props) {
  const { agent, definition } = moment;
  const { tick } = moment.frame;
  const { parts, choices } = outlineOf(definition);
  // A node of a tree stands for the state or behavior around it.
  const other =
    choices.find(({ id }) => id === selected) ??
    choices.find(({ path }) => path === parts.get(selected ?? "")?.path);
  const why = useQuery(agent, tick, (signal) => getWhy(agent, tick, signal), DELAY_MS);
  const whyNot = useQuery(
    other ? `${agent} ${other.id}` : null,
    tick,
    (signal) => getWhyNot(agent, tick, other?.id ?? "", signal),
    DELAY_MS,
  );
  const options = useMemo(
    () =>
      choices.map(({ id, path }) => (
        <option key={id} value={id}>
          {path}
        </option>
      )),
    [choices],
  );

  return (
    <div className="scroll">
      {choices.length > 0 && (
        <section className="why-not" aria-label="Why not" data-asked={!!other}>
          <label>
            Why not
            <select
              className="grow"
              value={other?.id ?? ""}
              onChange={(event) => onSelect(event.target.value || null)}
            >
              <option value="">select a state or behavior…</option>
              {options}
            </select>
          </label>
          {other && <Lines answer={whyNot} onSeek={onSeek} />}
        </section>
      )}
      <section aria-label="Why">
        <Lines answer={why} onSeek={onSeek} />
      </section>
    </div>
  );
}

function Lines({ answer, onSeek }: { answer: Answer<Explanation>; onSeek(tick: number): void }) {
  if (!answer.data) return <p className="why-lines faint">{answer.error ?? "Asking…"}</p>;
  return (
    <ul className="why-lines">
      {answer.data.lines.map((line, index) => {
        const indent = line.length - line.trimStart().length;
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: lines may repeat
          <li key={index} data-inner={indent > 0} style={{ marginLeft: Math.max(0, indent - 2) * 5 }}>
            <Sentence text={line.trimStart()} onSeek={onSeek} />
          </li>
        );
      })}
    </ul>
  );
}
