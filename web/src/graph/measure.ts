/** The sizes of boxes and labels, known before they are drawn. graph.css uses the same numbers. */

import { type Box, isMark, type Row } from "./boxes";
import type { DrawnTransition, Link } from "./links";
import { argumentsOf } from "./parts";

export interface Size {
  width: number;
  height: number;
}

export interface Label extends Size {
  entries: { drawn: DrawnTransition; lines: string[] }[];
  /** The transitions that are only counted. */
  more: DrawnTransition[];
}

export const INDENT = 12;
/** The text of a transition, which is larger in a compact drawing since that is seen from further away. */
const guardFont = (isCompact: boolean) => (isCompact ? "13px" : "11px");
const HEADER = 26;
const ROW = 18;
const LINE = 14;
const WIDEST_ROW = 170;
const WIDEST_TREE_ROW = 520;
const WIDEST_TITLE = 260;
const WIDEST_BADGE = 90;
const WIDEST_LINE = 150;
const WIDEST_COMPACT_LINE = 200;
/** For a guard that would be cut off at the usual width. */
const WIDEST_LONG_LINE = 260;
const MOST_LINES = 4;
const MOST_ENTRIES = 3;

let pen: CanvasRenderingContext2D | null = null;
let family = "";

export function textWidth(text: string, font = "11px"): number {
  pen ??= document.createElement("canvas").getContext("2d");
  family ||= getComputedStyle(document.documentElement).getPropertyValue("--font");
  if (!pen) throw new Error("This browser cannot measure text.");
  pen.font = `${font} ${family}`;
  return Math.ceil(pen.measureText(text).width);
}

export const titleWidth = (box: Box) => Math.min(WIDEST_TITLE, textWidth(box.title, "600 13px"));

/** The size of a box without the boxes in it. */
export function headSize(box: Box): Size {
  if (box.kind === "initial") return { width: 14, height: 14 };
  const badges = box.badges.map(({ text }) => (text ? 28 + Math.min(WIDEST_BADGE, textWidth(text)) : 18));
  const signs = [box.foldable, box.kind === "history" || isMark(box)].filter(Boolean).length;
  const score = box.kind === "behavior" ? 38 : 0;
  const header = 22 + titleWidth(box) + 18 * signs + score + badges.reduce((sum, width) => sum + width, 0);
  const widest = box.kind === "tree" ? WIDEST_TREE_ROW : WIDEST_ROW;
  const rows = [
    ...box.rows.map((row) => 46 + row.depth * INDENT + Math.min(widest, rowWidth(row))),
    ...box.listed.map(({ text }) => 50 + Math.min(WIDEST_TITLE, textWidth(text, guardFont(box.isCompact)))),
    ...(box.folded ? [150] : []),
  ];
  return {
    width: Math.max(isMark(box) ? 0 : 84, header, ...rows),
    height: HEADER + 2 + (rows.length ? rows.length * ROW + 6 : 0),
  };
}

export function labelOf(link: Link): Label | null {
  if (link.transitions.every((drawn) => !drawn.text)) return null;
  const usual = link.isCompact ? WIDEST_COMPACT_LINE : WIDEST_LINE;
  const widthOf = (line: string) => textWidth(line, guardFont(link.isCompact));
  const isCut = ({ text }: DrawnTransition) =>
    breakUp(text, BREAKS, (line) => widthOf(line) <= usual).length > MOST_LINES;
  const widest = link.transitions.some(isCut) ? WIDEST_LONG_LINE : usual;
  const fits = (line: string) => widthOf(line) <= widest;
  const listed = link.transitions.length > MOST_ENTRIES + 1 ? MOST_ENTRIES : link.transitions.length;
  const entries = link.transitions
    .slice(0, listed)
    .map((drawn) => ({ drawn, lines: wrap(drawn.text || "always", fits) }));
  const more = link.transitions.slice(listed);
  const lines = [...entries.flatMap((entry) => entry.lines), ...(more.length ? [`${more.length} more`] : [])];
  return {
    entries,
    more,
    width: 28 + Math.min(widest, Math.max(...lines.map(widthOf))),
    height: 2 + lines.length * LINE + (entries.length + Math.sign(more.length)) * 4,
  };
}

function rowWidth({ part }: Row): number {
  return textWidth(part.name) + textWidth(argumentsOf(part)) + 6;
}

/** Where a label may break, best first: before a clause, before a comparison, between words. */
const BREAKS = [/ (?=(?:and|or|when|after|→|\/) |\((?:priority|force))/, / (?=[<>=!]=? )/, / /];

function breakUp(text: string, [best, ...worse]: RegExp[], fits: (line: string) => boolean): string[] {
  if (!best || fits(text)) return [text];
  const lines: string[] = [];
  for (const piece of text.split(best)) {
    const joined = `${lines.at(-1)} ${piece}`;
    if (lines.length && fits(joined)) lines[lines.length - 1] = joined;
    else lines.push(...breakUp(piece, worse, fits));
  }
  return lines;
}

function wrap(text: string, fits: (line: string) => boolean): string[] {
  const lines = breakUp(text, BREAKS, fits);
  // The last line is cut off with an ellipsis when it is drawn.
  return lines.length > MOST_LINES
    ? [...lines.slice(0, MOST_LINES - 1), lines.slice(MOST_LINES - 1).join(" ")]
    : lines;
}

/** Where a row of a box is. Row -1 is its title. */
export function rowArea(box: Size & { x: number; y: number }, row: number) {
  return { x: box.x, y: box.y + (row < 0 ? 0 : HEADER + 4 + row * ROW), width: box.width, height: ROW };
}
