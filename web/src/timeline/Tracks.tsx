/** The ruler and the rows, with the playhead over them. */

import { type MouseEvent, useEffect, useRef, useState } from "react";
import type { Session } from "../api";
import { clamp, roundStep } from "../numbers";
import { freshPen, useWheel } from "../ui/canvas";
import { useSize } from "../ui/useSize";
import { paintRows, xOf } from "./paint";
import { ROW_HEIGHT, type Row } from "./rows";
import { Tooltip } from "./Tooltip";
import { activeSpan, colorOf, spanAt } from "./ticks";
import type { View } from "./useView";

/** How near the pointer must be to a mark to mean it, in pixels. */
const REACH = 5;
/** About the width of a number on the ruler. */
const LABEL = 36;

interface Props {
  session: Session;
  rows: Row[];
  colors: Map<string, string> | undefined;
  view: View;
  tick: number;
  /** The agent's paths at the playhead. */
  active: string[];
  onSeek(tick: number): void;
}

export function Tracks({ session, rows, colors, view, tick, active, onSeek }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width } = useSize(box);
  const [pointer, setPointer] = useState<{ clientX: number; clientY: number } | null>(null);
  const { first, last } = view;
  const scale = { first, last, width };
  const height = rows.length * ROW_HEIGHT;
  const perPixel = (last - first) / Math.max(1, width);

  useEffect(() => {
    const pen = freshPen(canvas.current, { width, height });
    if (pen) paintRows(pen, { first, last, width }, rows, colors);
  }, [first, last, width, height, rows, colors]);

  function under({ clientX, clientY }: { clientX: number; clientY: number }) {
    const { left = 0, top = 0 } = canvas.current?.getBoundingClientRect() ?? {};
    const place = first + clamp(clientX - left, 0, width - 0.01) * perPixel;
    const row = rows[Math.floor((clientY - top) / ROW_HEIGHT)];
    const distance = (mark: { tick: number }) => Math.abs(mark.tick + 0.5 - place);
    const marks = (row?.marks ?? []).filter((mark) => distance(mark) <= Math.max(0.5, REACH * perPixel));
    marks.sort((a, b) => distance(a) - distance(b));
    return { place, tick: Math.floor(place), span: row && spanAt(row.spans, Math.floor(place)), marks };
  }

  useWheel(box, (event) => {
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const shift = (event.deltaX || event.deltaY) * perPixel;
    if (sideways) view.show(first + shift, last + shift);
    else view.zoom(Math.exp(event.deltaY * 0.003), under(event).place);
  });

  function zoomToSpan(event: MouseEvent) {
    const { span } = under(event);
    const margin = span ? 6 + (span.last - span.first) * 0.15 : 0;
    if (span) view.show(span.first - margin, span.last + 1 + margin);
  }

  const step = Math.max(1, roundStep(70 * perPixel));
  const labels = Array.from(
    { length: Math.ceil((last - first) / step) + 1 },
    (_, i) => (Math.floor(first / step) + i) * step,
  );
  const playheadX = xOf(scale, tick + 0.5);
  const hasRoom = (x: number) => x >= 0 && x < width - LABEL && Math.abs(x + LABEL / 2 - playheadX) > LABEL;

  return (
    <div className="tracks scroll">
      <ul className="track-heads">
        {rows.map((row, index) => {
          const span = activeSpan(row.spans, tick, active);
          return (
            // biome-ignore lint/suspicious/noArrayIndexKey: a row is known only by its place
            <li key={index} style={{ height: ROW_HEIGHT }} title={row.title}>
              <span className="clip faint">{span?.title ?? row.title}</span>
              {span && (
                <span className="clip" title={span.name} style={{ color: colorOf(span, colors) }}>
                  {span.name}
                </span>
              )}
              {row.marks.length > 0 && <span className="faint">{row.marks.length}</span>}
            </li>
          );
        })}
      </ul>
      <div
        className="track-area"
        ref={box}
        role="slider"
        tabIndex={0}
        aria-label="Playhead"
        aria-valuenow={tick}
        aria-valuemin={session.first_tick}
        aria-valuemax={session.last_tick}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          const found = under(event);
          onSeek(found.marks[0]?.tick ?? found.tick);
        }}
        onPointerMove={(event) => {
          const isScrubbing = event.currentTarget.hasPointerCapture(event.pointerId);
          if (isScrubbing) onSeek(under(event).tick);
          setPointer(isScrubbing ? null : { clientX: event.clientX, clientY: event.clientY });
        }}
        onPointerLeave={() => setPointer(null)}
        onDoubleClick={zoomToSpan}
      >
        <div className="ruler">
          {labels.map((label) => (
            <span key={label} style={{ left: xOf(scale, label) }}>
              {hasRoom(xOf(scale, label)) && label}
            </span>
          ))}
          {tick + 1 > first && tick < last && (
            <b style={{ left: clamp(playheadX, 20, width - 20) }}>{tick}</b>
          )}
        </div>
        <canvas ref={canvas} style={{ width, height }} />
        {session.gaps
          .filter(([from, to]) => to + 1 > first && from < last)
          .map(([from, to]) => (
            <div
              key={from}
              className="track-gap"
              title={`The recorder fell behind, and dropped ticks ${from} to ${to}`}
              style={{ left: xOf(scale, from), width: (to + 1 - from) / perPixel }}
            />
          ))}
        <div className="playhead" style={{ left: playheadX, width: 1 / perPixel }} />
      </div>
      {pointer && <Tooltip x={pointer.clientX} y={pointer.clientY} {...under(pointer)} />}
    </div>
  );
}
