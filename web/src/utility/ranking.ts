/** Finds a definition's utility selectors, and orders a selector's candidates for display. */

import type { Candidate, Definition, Frame, Part, ScoringPass } from "../api";
import { seriesColor } from "../colors";
import { descendants } from "../graph/parts";

/** One bar: a behavior, or a behavior with one of its targets. */
export interface Entry {
  key: string;
  behavior: Part;
  color: string;
  /** Null if it was not scored, as when its list of targets is empty. */
  candidate: Candidate | null;
  total: number;
}

export const selectorsOf = (definition: Definition) =>
  descendants(definition.root).filter((part) => part.kind === "utility");

export const hasUtility = (definition: Definition) => selectorsOf(definition).length > 0;

/** The innermost selector that runs, else the one that scored last. */
export function selectorInUse(selectors: Part[], frame: Frame | null): Part | undefined {
  const scoredAt = (part: Part) => frame?.scoring_passes[part.id]?.tick ?? -1;
  const running = selectors.findLast((part) => frame?.running[part.id] !== undefined);
  return running ?? selectors.toSorted((a, b) => scoredAt(b) - scoredAt(a))[0];
}

/** Best first, and then the behaviors that were not scored. */
export function rank(selector: Part, pass: ScoringPass | undefined): Entry[] {
  const unscored = selector.children.map((behavior, place): Entry => {
    return { key: behavior.id, behavior, color: seriesColor(place), candidate: null, total: 0 };
  });
  const byId = new Map(unscored.map((entry) => [entry.key, entry]));
  const seen = new Map<string, number>();
  const scored = (pass?.candidates ?? []).flatMap((candidate) => {
    const entry = byId.get(candidate.behavior);
    // Two targets can have the same label.
    const name = JSON.stringify([candidate.behavior, candidate.target]);
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return entry
      ? [{ ...entry, key: `${name}${seen.get(name)}`, candidate, total: Number(candidate.total) }]
      : [];
  });
  const scoredIds = new Set(scored.map((entry) => entry.behavior.id));
  return [...scored, ...unscored.filter((entry) => !scoredIds.has(entry.key))];
}

export function scoreInWords(score: number): string {
  if (!Number.isFinite(score)) return score > 0 ? "∞" : `${score}`;
  // A tiny score is still eligible, so it must not look like 0.
  if (score > 0 && score < 0.005) return "<0.01";
  return score >= 1000 ? score.toExponential(0) : score.toFixed(score >= 100 ? 0 : 2);
}

/** Why a candidate could not be chosen, or null if it could. */
export function whyOut({ candidate }: Entry): string | null {
  if (!candidate) return "not scored";
  if (candidate.invalid) return `invalid value${candidate.veto ? `: ${candidate.veto}` : ""}`;
  if (candidate.veto === "cooldown") return "cooling down";
  if (candidate.veto === "for_each") return "no targets";
  if (candidate.veto === "back_off") return "failed repeatedly";
  if (candidate.veto === "no_repeat") return "chosen too recently";
  return candidate.veto === null
    ? null
    : `vetoed by ${candidate.veto === "when" ? "its guard" : candidate.veto}`;
}
