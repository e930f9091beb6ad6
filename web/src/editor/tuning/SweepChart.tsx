/** The lines of a sweep, over a strip that names the winner. */

import { type MouseEvent, useRef } from "react";
import { seriesColor } from "../../colors";
import { roundStep } from "../../numbers";
import { useSize } from "../../ui/useSize";
import { brief } from "../../words";
import type { Sample, SweepResult } from "./api";
import { pathOf } from "./CurvePlot";

const MARGIN = { left: 38, right: 16, top: 20, bottom: 48 };
const STRIP = 20;
const LABEL_WIDTH = 34;

interface Band {
  best: number | null;
  from: number;
  to: number;
  samples: Sample[];
}

function bandsOf(samples: Sample[]): Band[] {
  const bands: Band[] = [];
  for (const sample of samples) {
    const last = bands.at(-1);
    if (last?.best === sample.best) {
      last.samples.push(sample);
      last.to = sample.x;
    } else {
      const from = last ? (last.to + sample.x) / 2 : sample.x;
      if (last) last.to = from;
      bands.push({ best: sample.best, from, to: sample.x, samples: [sample] });
    }
  }
  return bands;
}

export function marks(low: number, high: number, most: number): number[] {
  const step = roundStep((high - low || 1) / Math.max(1, most));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, at) => (first + at) * step);
}

interface Props {
  swept: SweepResult;
  shown: Sample;
  /** The index of a behavior, or -1. */
  emphasized: number;
  /** Whether there are no values between the samples, as for whole numbers. */
  isWhole: boolean;
  hover(sample: number | null): void;
  onPick(x: number): void;
}

export function SweepChart({ swept, shown, emphasized, isWhole, hover, onPick }: Props) {
  const { samples, behaviors, now } = swept;
  const box = useRef<HTMLDivElement>(null);
  const size = useSize(box);
  const width = Math.max(1, size.width - MARGIN.left - MARGIN.right);
  const height = Math.max(1, size.height - MARGIN.top - MARGIN.bottom);
  const [low, high] = [samples[0]?.x ?? 0, samples.at(-1)?.x ?? 1];
  // A score that holds at one point alone, such as dying at no health, would flatten all the others.
  const tops = samples.map(({ scores }) => Math.max(0, ...scores.map(Number))).sort((a, b) => b - a);
  const top = Math.max(
    1,
    tops[0] === 0 ? 0 : (((tops[0] ?? 0) > 2 * (tops[2] ?? Infinity) ? tops[2] : tops[0]) ?? 0),
  );
  const across = (x: number) => MARGIN.left + ((x - low) / (high - low || 1)) * width;
  const up = (score: number) => MARGIN.top + (1 - Math.min(score / top, 1.04)) * height;
  const line = (among: Sample[], index: number) =>
    pathOf(
      among.flatMap(({ x, scores }) => (scores[index] == null ? [] : [[x, scores[index]]])),
      (x, score) => [across(x), up(score)],
    );
  const nearest = (event: MouseEvent) => {
    const pixel = event.clientX - event.currentTarget.getBoundingClientRect().left;
    const distances = samples.map(({ x }) => Math.abs(across(x) - pixel));
    return distances.indexOf(Math.min(...distances));
  };
  const bands = bandsOf(samples);
  /** A band is drawn from halfway between two samples, but is told by the values that can be. */
  const endsOf = ({ from, to, samples }: Band) =>
    (isWhole ? [samples[0]?.x ?? from, samples.at(-1)?.x ?? to] : [from, to]).map((x) =>
      isWhole ? `${x}` : brief(Math.abs(x) < (high - low) * 1e-6 ? 0 : x),
    );
  const bottom = MARGIN.top + height;
  let labeledTo = -Infinity;

  return (
    <div className="sweep-chart" ref={box}>
      <svg
        role="application"
        aria-label="Scores along the sweep"
        onPointerMove={(event) => hover(nearest(event))}
        onPointerLeave={() => hover(null)}
        onPointerDown={(event) => {
          const x = samples[nearest(event)]?.x ?? low;
          onPick(isWhole ? x : Number(x.toPrecision(6)));
        }}
      >
        {marks(0, top, height / 28).map((score) => (
          <g key={score}>
            <path className="plot-grid" d={`M${MARGIN.left},${up(score)}h${width}`} />
            <text x={MARGIN.left - 6} y={up(score) + 3} textAnchor="end">
              {brief(score)}
            </text>
          </g>
        ))}
        {marks(low, high, Math.min(width / 60, samples.length - 1)).map((x) => (
          <text key={x} x={across(x)} y={bottom + STRIP + 20} textAnchor="middle">
            {brief(x)}
          </text>
        ))}
        {bands.map((band, index) => {
          const { best, from, to } = band;
          const hasRoom = index > 0 && across(from) - labeledTo > LABEL_WIDTH;
          if (hasRoom) labeledTo = across(from);
          return (
            <g key={from} style={{ color: best === null ? "transparent" : seriesColor(best) }}>
              <rect
                className="sweep-band"
                x={across(from)}
                y={MARGIN.top}
                width={across(to) - across(from)}
                height={height}
              />
              {index > 0 && (
                <path className="sweep-change" d={`M${across(from)},${MARGIN.top - 4}V${bottom}`} />
              )}
              {hasRoom && (
                <text className="sweep-label" x={across(from)} y={MARGIN.top - 7} textAnchor="middle">
                  {endsOf(band)[0]}
                </text>
              )}
            </g>
          );
        })}
        {behaviors.map(({ id }, index) => (
          <path
            key={id}
            className="sweep-line"
            d={line(samples, index)}
            stroke={seriesColor(index)}
            data-emphasized={index === emphasized}
          />
        ))}
        {bands.map(
          ({ best, from, samples }) =>
            best !== null && (
              <path
                key={from}
                className="sweep-line"
                data-wins
                d={line(samples, best)}
                stroke={seriesColor(best)}
              />
            ),
        )}
        {now.x >= low && now.x <= high && (
          <path className="sweep-now" d={`M${across(now.x)},${MARGIN.top}V${bottom}`} />
        )}
        {shown.x >= low &&
          shown.x <= high &&
          behaviors.map(({ id }, index) => {
            const score = shown.scores[index];
            return (
              !!score && (
                <circle key={id} cx={across(shown.x)} cy={up(score)} r={3} fill={seriesColor(index)} />
              )
            );
          })}
      </svg>
      <ol aria-label="Winners" style={{ left: MARGIN.left, width, top: bottom + 5, height: STRIP }}>
        {bands.map((band) => {
          const { best, from, to } = band;
          const name = behaviors[best ?? -1]?.name ?? "nothing";
          const color = best === null ? "var(--text-faint)" : seriesColor(best);
          return (
            <li
              key={from}
              title={`${name}: ${[...new Set(endsOf(band))].join(" to ")}`}
              style={{ left: across(from) - MARGIN.left, width: across(to) - across(from), color }}
            >
              {name}
            </li>
          );
        })}
      </ol>
    </div>
  );
}
