/** Turns recorded values into short text. */

import type { Value } from "./api";

export function count(number: number): string {
  return number.toLocaleString("en-US");
}

export function several(number: number, noun: string): string {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** A value in a few characters. Text is quoted, unless it is the label of an object or names a number. */
export function brief(value: Value | undefined): string {
  if (typeof value === "number")
    return `${Number(Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(2))}`;
  if (typeof value === "string") return /^(<.*>|NaN|-?Infinity)$/.test(value) ? value : `"${value}"`;
  if (Array.isArray(value)) return `[${value.map(brief).join(", ")}]`;
  if (value && typeof value === "object") return `{${pairs(value, ": ")}}`;
  return `${value ?? null}`;
}

export function pairs(values: Record<string, Value>, between = " = "): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}${between}${brief(value)}`)
    .join(", ");
}

export function paths(active: string[]): string {
  return active.map((path) => path.replaceAll("/", " › ")).join("  |  ");
}

export function lastName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

const PHASES: Record<string, string> = {
  asked: "asking",
  accepted: "answering",
  committed: "meeting",
  together: "with",
  nobody_asks: "nobody asks",
  timed_out: "no answer from",
  refused: "refused by",
  absent: "nobody to ask",
  withdrawn: "withdrawn by",
  partner_left: "left by",
  partner_failed: "failed by",
  partner_succeeded: "finished by",
};

/** How an `invite` or an `accept` stands, in the words that go before its partner's name. */
export const phaseInWords = (phase: string) => PHASES[phase] ?? phase;
