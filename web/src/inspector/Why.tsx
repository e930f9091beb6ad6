/** Why the agent does what it does, and why not something else: on this tick, or in the whole run. */

import { useMemo, useState } from "react";
import { getWhy, getWhyNot, getWhyNotInRun } from "../api";
import type { Moment } from "../app/useMoment";
import { isChoice, outlineOf } from "../outline";
import { useQuery } from "../useQuery";
import { Lines } from "./Lines";

const DELAY_MS = 200;

interface Props {
  moment: Moment;
  isOld: boolean;
  isLive: boolean;
  /** One that is hidden asks nothing more, but keeps its answer about the run, which is slow to get. */
  isShown: boolean;
  selected: string | null;
  onSelect(id: string | null): void;
  onVisit(agent: number, tick: number): void;
}

export function Why({ moment, isOld, isLive, isShown, selected, onSelect, onVisit }: Props) {
  const { agent, definition, tick, version } = moment;
  const [scope, setScope] = useState<"tick" | "agent" | "archetype">("tick");
  const [round, setRound] = useState(0);
  const part = outlineOf(definition).parts.get(selected ?? "");
  const other = part?.kind === "history" ? undefined : part;
  const id = other?.id ?? "";

  const why = useQuery(isShown ? agent : null, version, (signal) => getWhy(agent, tick, signal), DELAY_MS);
  const onTick = useQuery(
    isShown && other && scope === "tick" ? `${agent} ${id}` : null,
    version,
    (signal) => getWhyNot(agent, tick, id, signal),
    DELAY_MS,
  );
  const of = scope === "agent" ? { agent } : { archetype: definition.name };
  const inRun = useQuery(other && scope !== "tick" ? JSON.stringify([id, of]) : null, round, (signal) =>
    getWhyNotInRun(id, of, signal),
  );
  const options = useMemo(() => {
    const { parts, choices } = outlineOf(definition);
    // A tree has no states or behaviors to offer, but it has actions.
    const offered = choices.length ? choices : [...parts.values()].filter(({ kind }) => kind === "action");
    return other && !offered.includes(other) ? [other, ...offered] : offered;
  }, [definition, other]);

  if (!isShown) return null;
  const scopes = { tick: "This tick", agent: "Whole run", archetype: `Every ${definition.name}` };
  return (
    <div className="scroll">
      {options.length > 0 && (
        <section className="why-not" aria-label="Why not" data-asked={!!other}>
          <label>
            Why not
            <select className="grow" value={id} onChange={(event) => onSelect(event.target.value || null)}>
              <option value="">select a state, behavior or node…</option>
              {options.map((each) => (
                <option key={each.id} value={each.id}>
                  {isChoice(each) ? each.path : each.label}
                </option>
              ))}
            </select>
          </label>
          {other && (
            <div className="why-scopes">
              {(["tick", "agent", "archetype"] as const).map((each) => (
                <button
                  key={each}
                  type="button"
                  className="button clip"
                  aria-pressed={each === scope}
                  onClick={() => setScope(each)}
                >
                  {scopes[each]}
                </button>
              ))}
            </div>
          )}
          {other && scope === "tick" && (
            <Lines answer={onTick} isOld={isOld} agent={agent} onVisit={onVisit} />
          )}
          {isLive && inRun.data && (
            <p className="why-lines faint">
              Of watched agents, up to tick {inRun.data.tick}.{" "}
              <button type="button" className="link" onClick={() => setRound(round + 1)}>
                Ask again
              </button>
            </p>
          )}
          {other && scope !== "tick" && <Lines answer={inRun} agent={agent} onVisit={onVisit} />}
        </section>
      )}
      <section aria-label="Why">
        <Lines answer={why} isOld={isOld} agent={agent} onVisit={onVisit} />
      </section>
    </div>
  );
}
