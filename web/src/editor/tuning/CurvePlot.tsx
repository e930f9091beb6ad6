/** The plot of one curve, in the units of its consideration. */

import { type MouseEvent, type ReactNode, type Ref, useRef, useState } from "react";
import { clamp } from "../../numbers";
import { useSize } from "../../ui/useSize";
import { brief } from "../../words";
import type { Data } from "../api";
import type { Plot } from "./api";
import { drag } from "./drag";

const HEIGHT = 168;
const MARGIN = { left: 24, right: 12, top: 12, bottom: 22 };
const QUARTERS = [0, 0.25, 0.5, 0.75, 1];

/** The pixels of the unit square. */
export interface Frame {
  width: number;
  height: number;
  place(x: number, y: number): [number, number];
}

export function pathOf(points: [number, number][], place: Frame["place"]): string {
  const pixel = ([x, y]: [number, number]) => place(x, y).map((value) => value.toFixed(1));
  return points.map((point, index) => `${index ? "L" : "M"}${pixel(point)}`).join("");
}

interface Props {
  plot: Plot | undefined;
  problem: string | undefined;
  range: [Data, Data];
  /** Whether the values in between are evenly spaced. */
  isEven: boolean;
  ref: Ref<SVGSVGElement>;
  onShift: ((dx: number, dy: number) => void) | undefined;
  onAdd: ((x: number, y: number) => void) | undefined;
  children(frame: Frame): ReactNode;
}

export function CurvePlot({
  plot,
  problem,
  range: [low, high],
  isEven,
  ref,
  onShift,
  onAdd,
  children,
}: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [hovered, setHovered] = useState<number | null>(null);
  const width = Math.max(1, useSize(box).width - MARGIN.left - MARGIN.right);
  const height = HEIGHT - MARGIN.top - MARGIN.bottom;
  const place: Frame["place"] = (x, y) => [MARGIN.left + x * width, MARGIN.top + (1 - y) * height];
  const pointOf = (event: MouseEvent): [number, number] => {
    const { left, top } = event.currentTarget.getBoundingClientRect();
    const [x, y] = [
      (event.clientX - left - MARGIN.left) / width,
      (event.clientY - top - MARGIN.top) / height,
    ];
    return [clamp(x, 0, 1), clamp(1 - y, 0, 1)];
  };
  const unit = (x: number) =>
    isEven && typeof low === "number" && typeof high === "number" ? brief(low + x * (high - low)) : null;
  const ends: Record<number, string> = { 0: `${low}`.replace(/^=/, ""), 1: `${high}`.replace(/^=/, "") };
  const points = plot?.points ?? [];
  const line = pathOf(points, place);
  const read = hovered === null ? undefined : points.find(([x]) => x >= hovered);

  return (
    <div className="curve-plot" ref={box} data-shifts={!!onShift}>
      <svg
        ref={ref}
        height={HEIGHT}
        tabIndex={-1}
        role="application"
        aria-label="Plot of the curve"
        onPointerMove={(event) => setHovered(event.buttons ? null : pointOf(event)[0])}
        onPointerLeave={() => setHovered(null)}
        onPointerDown={(press) => onShift && drag(press, (dx, dy) => onShift(dx / width, -dy / height))}
        onDoubleClick={(event) => onAdd?.(...pointOf(event))}
      >
        {QUARTERS.map((at) => (
          <g key={at}>
            <path className="plot-grid" d={`M${place(at, 0)}v${-height}M${place(0, at)}h${width}`} />
            <text
              x={place(at, 0)[0] + (at === 1 ? 6 : 0)}
              y={HEIGHT - 6}
              textAnchor={at === 1 ? "end" : at ? "middle" : "start"}
            >
              {ends[at] ?? unit(at)}
            </text>
            <text x={MARGIN.left - 7} y={place(0, at)[1] + 3} textAnchor="end">
              {Number.isInteger(at) ? at : null}
            </text>
          </g>
        ))}
        {line && <path className="curve-area" d={`${line}L${place(1, 0)}L${place(0, 0)}z`} />}
        <path className="curve-line" d={line} />
        {read && (
          <g className="curve-reading">
            <circle cx={place(...read)[0]} cy={place(...read)[1]} r={2.5} />
            <text x={MARGIN.left + width} y={9} textAnchor="end">
              {unit(read[0]) ?? `${Math.round(read[0] * 100)}%`} scores {read[1].toFixed(2)}
            </text>
          </g>
        )}
        {children({ width, height, place })}
      </svg>
      {(problem ?? plot?.problem) && <p role="status">{problem ?? plot?.problem}</p>}
    </div>
  );
}
