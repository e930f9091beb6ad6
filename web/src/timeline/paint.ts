/** Paints the rows of the timeline. */

import type { Mark } from "../api";
import { describe } from "../inspector/describe";
import { countWhile } from "../numbers";
import { type Pen, token } from "../ui/canvas";
import { ROW_HEIGHT, type Row } from "./rows";
import { colorOf, type Span } from "./ticks";

export interface Scale {
  first: number;
  last: number;
  width: number;
}

export function xOf({ first, last, width }: Scale, tick: number): number {
  return ((tick - first) / (last - first)) * width;
}

export function paintRows(pen: Pen, scale: Scale, rows: Row[], colors: Map<string, string> | undefined) {
  rows.forEach((row, index) => {
    const top = index * ROW_HEIGHT;
    pen.fillStyle = token("--grid");
    pen.fillRect(0, top + ROW_HEIGHT - 1, scale.width, 1);
    const from = countWhile(row.spans, ({ last }) => last + 1 <= scale.first);
    for (const span of row.spans.slice(
      from,
      countWhile(row.spans, ({ first }) => first < scale.last),
    )) {
      paintSpan(pen, scale, span, top, token(colorOf(span, colors) ?? "--text-faint"));
    }
    paintMarks(pen, scale, row.marks, top + ROW_HEIGHT / 2);
  });
}

function paintSpan(pen: Pen, scale: Scale, span: Span, top: number, color: string) {
  const left = Math.max(-2, Math.round(xOf(scale, span.first)));
  const width = Math.max(1, Math.min(scale.width, Math.round(xOf(scale, span.last + 1))) - left - 1);
  pen.fillStyle = color;
  pen.globalAlpha = 0.3;
  pen.fillRect(left, top + 2, width, ROW_HEIGHT - 5);
  pen.globalAlpha = 1;
  pen.fillRect(left, top + 2, Math.min(2, width), ROW_HEIGHT - 5);
  pen.fillStyle = token("--text");
  paintLabel(pen, span.name, left + 6, top + ROW_HEIGHT / 2, width - 8);
}

function paintMarks(pen: Pen, scale: Scale, marks: Mark[], middle: number) {
  const inView = marks.filter(({ tick }) => tick + 1 > scale.first && tick < scale.last);
  inView.forEach(({ tick, event }, index) => {
    const x = xOf(scale, tick + 0.5);
    const { tone, title } = describe(event);
    pen.fillStyle = pen.strokeStyle = token(tone === "plain" ? "--text-dim" : `--${tone}`);
    pen.beginPath();
    if (event.kind === "log") pen.rect(x - 1, middle - 6, 2, 11);
    else
      for (const [dx, dy] of [
        [0, -4.5],
        [4.5, 0],
        [0, 4.5],
        [-4.5, 0],
      ] as const)
        pen.lineTo(x + dx, middle + dy - 0.5);
    pen.closePath();
    // A message that nothing heard is hollow and faint, so that those that mattered stand out.
    const isUnheard = event.kind === "message" && !event.heard_by.length;
    pen.globalAlpha = isUnheard ? 0.55 : 1;
    if (isUnheard) pen.stroke();
    else pen.fill();
    const next = inView[index + 1];
    paintLabel(pen, title, x + 8, middle, (next ? xOf(scale, next.tick + 0.5) : scale.width) - x - 15);
    pen.globalAlpha = 1;
  });
}

/** Shorten the text to the room that there is, or leave it out if little would remain. */
function paintLabel(pen: Pen, text: string, x: number, y: number, room: number) {
  if (room < 16) return;
  const needed = pen.measureText(text).width;
  if (needed <= room) return pen.fillText(text, x, y);
  const letters = Math.floor((text.length * (room - 10)) / needed);
  if (letters >= 3) pen.fillText(`${text.slice(0, letters)}…`, x, y, room);
}
