/** Why the agent does what it does, and why not something else. */

import { useMemo } from "react";
import { type Explanation, getWhy, getWhyNot } from "../api";
import type { Moment } from "../app/useMoment";
import { isChoice, outlineOf } from "../outline";
import { OldTag } from "../ui/Panel";
import { type Answer, useQuery } from "../useQuery";
import { Sentence } from "./Sentence";

const DELAY_MS = 200;

interface Props {
  moment: Moment;
  isOld: boolean;
  selected: string | null;
  onSelect(id: string | null): void;
  onSeek(tick: number): void;
}

export function Why({ moment, isOld, selected, onSelect, onSeek }: Props) {
  const { agent, definition, tick, version } = moment;
  const part = outlineOf(definition).parts.get(selected ?? "");
  const other = part?.kind === "history" ? undefined : part;
  const dated = (answer: Explanation) => ({ ...answer, tick });
  const why = useQuery(agent, version, (signal) => getWhy(agent, tick, signal).then(dated), DELAY_MS);
  const whyNot = useQuery(
    other ? `${agent} ${other.id}` : null,
    version,
    (signal) => getWhyNot(agent, tick, other?.id ?? "", signal).then(dated),
    DELAY_MS,
  );
  const options = useMemo(() => {
    const { parts, choices } = outlineOf(definition);
    // A tree has no states or behaviors to offer, but it has actions.
    const offered = choices.length ? choices : [...parts.values()].filter(({ kind }) => kind === "action");
    return other && !offered.includes(other) ? [other, ...offered] : offered;
  }, [definition, other]);

  return (
    <div className="scroll">
      {options.length > 0 && (
        <section className="why-not" aria-label="Why not" data-asked={!!other}>
          <label>
            Why not
            <select
              className="grow"
              value={other?.id ?? ""}
              onChange={(event) => onSelect(event.target.value || null)}
            >
              <option value="">select a state, behavior or node…</option>
              {options.map((each) => (
                <option key={each.id} value={each.id}>
                  {isChoice(each) ? each.path : each.label}
                </option>
              ))}
            </select>
          </label>
          {other && <Lines answer={whyNot} isOld={isOld} onSeek={onSeek} />}
        </section>
      )}
      <section aria-label="Why">
        <Lines answer={why} isOld={isOld} onSeek={onSeek} />
      </section>
    </div>
  );
}

interface LinesProps {
  answer: Answer<Explanation & { tick: number }>;
  /** Whether even the question is out of date. */
  isOld: boolean;
  onSeek(tick: number): void;
}

function Lines({ answer: { data, error, isOld: isLate }, isOld, onSeek }: LinesProps) {
  if (!data) return <p className="why-lines faint">{(!isOld && !isLate && error) || "Asking…"}</p>;
  return (
    <div className="why-answer">
      {(isOld || isLate) && <OldTag tick={data.tick} />}
      <ul className="why-lines" aria-busy={isOld || isLate}>
        {data.lines.map((line, index) => {
          const indent = line.length - line.trimStart().length;
          return (
            // biome-ignore lint/suspicious/noArrayIndexKey: lines may repeat
            <li key={index} data-inner={indent > 0} style={{ marginLeft: Math.max(0, indent - 2) * 5 }}>
              <Sentence text={line.trimStart()} onSeek={onSeek} />
            </li>
          );
        })}
      </ul>
    </div>
  );
}
