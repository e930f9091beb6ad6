/** Arranges an agent's timeline in rows. */

import type { Mark, Timeline } from "../api";
import { lastName } from "../words";
import type { Span } from "./ticks";

export const ROW_HEIGHT = 22;

/** A span's `title` is that of its lane. */
export type Row = { title: string; spans: (Span & { title: string })[]; marks: Mark[] };

const MARK_ROWS = { message: "Messages", log: "Log", error: "Errors" };

/**
 * Layers of one depth that are never active together share a row, so a machine with fifty sub-machines
 * reads as a flame graph three rows high. Parallel regions overlap, and so get a row each.
 */
export function layerRows(timeline: Timeline | undefined): Row[] {
  const layers = (timeline?.lanes ?? []).map((lane) => ({ ...lane, title: lastName(lane.path) || "Root" }));
  // A tree comes before the machine that it runs.
  const lanes = [...(timeline?.branches ?? []), ...layers].map(({ title, depth, spans }) => ({
    title,
    depth,
    spans: spans.map((span) => ({ ...span, title })),
  }));
  const rows: (Row & { depth: number; names: string[] })[] = [];
  for (const lane of lanes.toSorted((a, b) => a.depth - b.depth)) {
    let row = rows.find(({ depth, spans }) => depth === lane.depth && !overlaps(merged(spans, lane.spans)));
    if (!row) {
      row = { title: "", spans: [], marks: [], depth: lane.depth, names: [] };
      rows.push(row);
    }
    row.spans = merged(row.spans, lane.spans);
    row.names.push(lane.title);
    row.title = [...new Set(row.names)].join(", ");
  }
  return rows;
}

export function markRows(marks: Mark[]): Row[] {
  return Object.entries(MARK_ROWS)
    .map(([kind, title]) => ({ title, spans: [], marks: marks.filter(({ event }) => event.kind === kind) }))
    .filter((row) => row.marks.length > 0 || row.title !== MARK_ROWS.error);
}

function merged(some: Row["spans"], others: Row["spans"]): Row["spans"] {
  return [...some, ...others].sort((a, b) => a.first - b.first);
}

function overlaps(spans: Span[]): boolean {
  return spans.some((span, index) => span.first <= (spans[index - 1]?.last ?? -1));
}
