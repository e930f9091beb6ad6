import { memo, type PointerEvent, useMemo, useRef } from "react";
import type { Part, Real, Scores } from "../api";
import { seriesColor } from "../colors";
import { clamp, roundStep } from "../numbers";
import { OldTag } from "../ui/Panel";
import { useSize } from "../ui/useSize";

interface ScorePlotProps {
  selector: Part;
  scores: Scores | undefined;
  isOld: boolean;
  /** The id of the behavior whose line stands out. */
  open: string | undefined;
  first: number;
  last: number;
  tick: number;
  onSeek(tick: number): void;
}

const LEFT = 34;
const RIGHT = 12;
const TOP = 10;
/** Room below the lines for the strip of choices and the ticks. */
const BOTTOM = 28;
const STRIP = 6;

/** Each behavior's score over time, above a strip that shows which one ran. */
export function ScorePlot({ selector, scores, isOld, open, first, last, tick, onSeek }: ScorePlotProps) {
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const width = Math.max(1, size.width - LEFT - RIGHT);
  const height = Math.max(1, size.height - TOP - BOTTOM);
  const span = Math.max(1, last - first);
  const top = useMemo(() => ceilingOf(scores), [scores]);
  const xOf = (at: number) => ((at - first) / span) * width;
  const step = Math.max(1, roundStep((span * 80) / width));
  const rulers = Array.from(
    { length: span / step + 2 },
    (_, count) => (Math.ceil(first / step) + count) * step,
  );

  function seek(event: PointerEvent): void {
    if (event.type === "pointerdown") event.currentTarget.setPointerCapture(event.pointerId);
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const x = event.clientX - event.currentTarget.getBoundingClientRect().left - LEFT;
    onSeek(clamp(Math.round(first + (x / width) * span), first, last));
  }

  return (
    <div className="utility-plot" ref={element} onPointerDown={seek} onPointerMove={seek}>
      {isOld && <OldTag />}
      <svg role="img" aria-label="Scores over time" aria-busy={isOld}>
        <g transform={`translate(${LEFT} ${TOP})`}>
          {[0, 0.5, 1].map((share) => (
            <g key={share} transform={`translate(0 ${(1 - share) * height})`}>
              <path className="utility-grid" d={`M0 0H${width}`} />
              <text x={-6} y={3} textAnchor="end">
                {share * top}
              </text>
            </g>
          ))}
          {rulers
            .filter((at) => at <= last)
            .map((at) => (
              <text key={at} x={xOf(at)} y={height + BOTTOM - 5} textAnchor="middle">
                {at}
              </text>
            ))}
          {scores && <Lines {...{ selector, scores, open, first, span, top, width, height }} />}
          {first <= tick && tick <= last && (
            <path className="utility-playhead" d={`M${xOf(tick)} ${-TOP}V${height + STRIP + 6}`} />
          )}
        </g>
      </svg>
    </div>
  );
}

type LinesProps = Pick<ScorePlotProps, "selector" | "open" | "first"> &
  Record<"span" | "top" | "width" | "height", number> & { scores: Scores };

const Lines = memo(function Lines({ selector, scores, open, first, span, top, width, height }: LinesProps) {
  const xs = scores.ticks.map((at) => clamp((at - first) / span, 0, 1) * width);
  // A score holds until the next scoring pass, so each is a step.
  const endOf = (pass: number) => xs[pass + 1] ?? (xs[pass] ?? 0) + 2;
  const steps = (totals: (Real | null)[]) =>
    totals.map((total, pass) => {
      if (total === null) return "";
      const y = (1 - clamp(Number(total) / top || 0, 0, 1)) * height;
      return `${totals[pass - 1] == null ? "M" : "L"}${xs[pass]} ${y}H${endOf(pass)}`;
    });
  const strip = (id: string) =>
    scores.chosen.map((chosen, pass) => (chosen === id ? `M${xs[pass]} ${height + 7}H${endOf(pass)}` : ""));
  return selector.children.map(({ id }, place) => (
    <g
      key={id}
      className="utility-series"
      data-behavior={id}
      data-open={id === open}
      stroke={seriesColor(place)}
    >
      <path className="utility-line" d={steps(scores.totals[id] ?? []).join("")} />
      <path strokeWidth={STRIP} shapeRendering="crispEdges" d={strip(id).join("")} />
    </g>
  ));
});

/** The top of the scale. An override with a huge weight runs off it, so as not to flatten the others. */
function ceilingOf(scores: Scores | undefined): number {
  const peaks = Object.values(scores?.totals ?? {})
    .map((totals) => Math.max(0, ...totals.map(Number).filter(Number.isFinite)))
    .filter((peak) => peak > 0)
    .sort((a, b) => a - b);
  const usual = Math.max(1, peaks[peaks.length >> 1] ?? 0);
  const peak = peaks.findLast((each) => each <= 3 * usual) ?? 1;
  return peak <= 2 ? Math.max(1, Math.ceil(peak * 2) / 2) : roundStep(peak);
}
