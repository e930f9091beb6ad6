import "./utility.css";
import { useMemo, useState } from "react";
import { type Definition, type Frame, getScores, type Part } from "../api";
import { ancestors, indexParts } from "../graph/parts";
import { useQuery } from "../useQuery";
import { Bars } from "./Bars";
import { Considerations } from "./Considerations";
import { rank, selectorInUse, selectorsOf } from "./ranking";
import { ScorePlot } from "./ScorePlot";

/** A live game's range changes faster than a plot needs. */
const PLOT_DELAY_MS = 250;

export interface UtilityViewProps {
  definition: Definition;
  frame: Frame | null;
  /** The id of a part of the definition. */
  selected: string | null;
  onSelect(id: string | null): void;
  /** Whose scores to plot, over which ticks, and where the playhead is. */
  agent: number;
  first: number;
  last: number;
  tick: number;
  isLive: boolean;
  onSeek(tick: number): void;
}

/** The utility selector around the selection, or else the one in use: its ranking, reasons and history. */
export function UtilityView(props: UtilityViewProps) {
  const { definition, frame, selected, onSelect } = props;
  const selectors = useMemo(() => selectorsOf(definition), [definition]);
  const index = useMemo(() => indexParts(definition.root), [definition]);
  const part = selected === null ? undefined : index.byId.get(selected);
  const around = part ? [part, ...ancestors(index, part.id)] : [];
  const runsOne = part?.kind === "state" ? part.children : [];
  const selector =
    [...runsOne, ...around].find((each) => each.kind === "utility") ?? selectorInUse(selectors, frame);
  if (!selector) return <p className="utility-empty">{definition.name} has no utility selector.</p>;

  const pass = frame?.scoring_passes[selector.id];
  const isRunning = frame?.running[selector.id] !== undefined;
  const age = frame && pass ? frame.tick - pass.tick : 0;
  const ago = age ? `${age} ${age === 1 ? "tick" : "ticks"} ago` : "on this tick";
  return (
    <div className="utility">
      <header className="utility-header">
        {selectors.length > 1 && (
          <select
            aria-label="Utility selector"
            value={selector.id}
            onChange={(e) => onSelect(e.target.value)}
          >
            {selectors.map(({ id, path }) => (
              <option key={id} value={id}>
                {selectors.filter((other) => other.path === path).length > 1 ? id : path || definition.name}
              </option>
            ))}
          </select>
        )}
        <span className="faint clip grow" title={selector.details.join("\n")}>
          {selector.details.join(" · ")}
        </span>
        {!isRunning && <span className="tag">not running</span>}
        {pass && <span className="dim">scored {ago}</span>}
      </header>
      <Selector
        {...props}
        selector={selector}
        behavior={around.find((each) => selector.children.includes(each))}
      />
    </div>
  );
}

function Selector(props: UtilityViewProps & { selector: Part; behavior: Part | undefined }) {
  const { selector, behavior, frame, onSelect, agent, first, last, tick, isLive, onSeek } = props;
  // The selection names a behavior; this says which of its targets.
  const [clicked, setClicked] = useState<string>();
  const load = async (signal: AbortSignal) => ({
    ...(await getScores(agent, selector.id, first, last, signal)),
    asked: { first, last },
  });
  const answer = useQuery(`${agent} ${selector.id}`, `${first} ${last}`, load, PLOT_DELAY_MS);
  const asked = answer.data?.asked;
  // A game that runs on does not outdate the past that the playhead is in.
  const isPast = isLive && asked?.first === first && tick < asked.last;
  const entries = rank(selector, frame?.scoring_passes[selector.id]);
  const running = entries.find(
    (each) => each.candidate?.chosen && frame?.running[each.behavior.id] !== undefined,
  );
  // The plot leaves out the stretches before the selector's first scoring pass and after it last ran.
  const passes = answer.data?.ticks ?? [];
  const ranUntil = frame?.running[selector.id] === undefined ? first : frame.tick;
  const plotted = {
    first: Math.max(first, Math.min(passes[0] ?? first, last)),
    last: Math.min(last, Math.max(passes.at(-1) ?? last, ranUntil)),
  };
  const ofBehavior = entries.filter((each) => each.behavior === behavior);
  const open = ofBehavior.find((each) => each.key === clicked) ?? ofBehavior[0] ?? running ?? entries[0];
  return (
    <>
      <Bars
        entries={entries}
        open={open?.key}
        running={running?.key}
        onOpen={(entry) => {
          setClicked(entry.key);
          onSelect(behavior && entry === open ? null : entry.behavior.id);
        }}
      />
      {open && <Considerations entry={open} selector={selector} />}
      {answer.error ? (
        <p className="utility-plot utility-empty">{answer.error}</p>
      ) : (
        <ScorePlot
          scores={answer.data}
          isOld={!asked || (!!answer.isOld && !isPast)}
          open={open?.behavior.id}
          {...{ selector, tick, onSeek, ...plotted }}
        />
      )}
    </>
  );
}
