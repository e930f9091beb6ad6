import type { CSSProperties } from "react";
import { brief } from "../words";
import { type Entry, scoreInWords, whyOut } from "./ranking";

interface BarsProps {
  entries: Entry[];
  /** The keys of the entry that is open and of the one that runs. */
  open: string | undefined;
  running: string | undefined;
  onOpen(entry: Entry): void;
}

/** A list of targets can be long; beyond this many, only the open and the running one are drawn. */
const MOST_BARS = 100;

/** `<Place #well 11>` is cut off at its end, which alone tells it from the next. `<Item 6>` needs its type. */
const withoutType = (label: string) => /^<\S+ #?(.*[^\d#].*)>$/.exec(label)?.[1] ?? label;

/** The candidates of one scoring pass, best first. */
export function Bars({ entries, open, running, onOpen }: BarsProps) {
  const scale = Math.max(1, ...entries.map((entry) => entry.total).filter(Number.isFinite));
  const shown = entries.filter(({ key }, place) => place < MOST_BARS || key === open || key === running);
  return (
    <ol className="utility-bars" aria-label="Candidates">
      {shown.map((entry) => {
        const { key, behavior, candidate, total } = entry;
        const target = candidate && candidate.target !== null ? brief(candidate.target) : "";
        const out = whyOut(entry);
        const mark = key === running ? "running" : candidate?.in_range ? "in range" : "";
        return (
          <li key={key}>
            <button
              type="button"
              className="utility-bar"
              aria-expanded={key === open}
              data-running={key === running}
              data-eligible={total > 0}
              style={{ "--series": entry.color } as CSSProperties}
              onClick={() => onOpen(entry)}
            >
              <span className="utility-name clip" title={`${behavior.name} ${target}`}>
                <b>{behavior.name}</b> <small>{withoutType(target)}</small>
              </span>
              <span className="utility-track">
                {out ? (
                  <span className="utility-out clip" data-invalid={candidate?.invalid} title={out}>
                    {out}
                  </span>
                ) : (
                  <span className="utility-fill" style={{ width: `${Math.min(1, total / scale) * 100}%` }} />
                )}
              </span>
              <span className="utility-total">{out ? "–" : scoreInWords(total)}</span>
              {mark && (
                <span className="tag" data-tone={key === running ? "active" : "plain"}>
                  {mark}
                </span>
              )}
            </button>
          </li>
        );
      })}
      {shown.length < entries.length && (
        <li className="utility-note">{entries.length - shown.length} more with lower scores</li>
      )}
    </ol>
  );
}
