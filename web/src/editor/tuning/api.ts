// The routes of the tools for tuning. Every number in their answers is made by the Python runtime.

import type { Value } from "../../api";
import { type Data, type Draft, post } from "../api";

export interface Plot {
  /** [normalized value, score]. Null if there is a `problem`. */
  points: [number, number][] | null;
  /** For each key, the slopes with which the curve arrives and leaves. */
  slopes: [number, number][];
  problem: string | null;
}

export const getPlots = async (curves: Data[], signal?: AbortSignal) =>
  (await post<{ plots: Plot[] }>("curves", { curves }, signal)).plots;

/** A value that the user sets in the game's place. */
export interface ValueControl {
  name: string;
  source: "input" | "blackboard" | "game";
  type: string;
  min: number;
  max: number;
  values: Value[];
  value: Value;
}

export interface Sample {
  x: number;
  /** By behavior. Null for one that only the game could score. */
  scores: (number | null)[];
  best: number | null;
  /** The behaviors among which a fresh choice is drawn. */
  drawn: number[];
}

export interface SweepQuestion {
  /** Ids, of which the first that is in a utility selector chooses it. */
  near: string[];
  input?: string;
  from?: number;
  to?: number;
  values: Record<string, Value>;
}

export interface SweepResult {
  selectors: { id: string; path: string }[];
  selector: string;
  controls: ValueControl[];
  /** Null if no score depends on a number. */
  input: string | null;
  behaviors: { id: string; name: string; has_targets: boolean; problem: string | null }[];
  samples: Sample[];
  /** At the value that the swept input's own control has. */
  now: Sample;
}

/** Null if there is no utility selector. */
export async function getSweep(draft: Draft, question: SweepQuestion, signal: AbortSignal) {
  const swept = await post<SweepResult>("sweep", { ...draft, ...question }, signal);
  return swept.selectors.length ? swept : null;
}

/** Done in this order. */
export interface SandboxRequest {
  restart?: boolean;
  set?: Record<string, Value>;
  /** The id of a running action. */
  finish?: string;
  failed?: boolean;
  send?: string;
  data?: Value;
  /** Seconds after which actions succeed by themselves; 0 is never. */
  actions_last?: number;
  ticks?: number;
}

export interface SandboxState {
  tick: number;
  now: number;
  /** The text has faults, so the brain runs on as it was. */
  is_outdated: boolean;
  active: string[];
  running: string[];
  actions: { id: string; name: string; arguments: Record<string, Value> }[];
  messages: string[];
  controls: ValueControl[];
  events: { number: number; now: number; kind: string; name: string; detail: string }[];
}

export const postSandbox = (id: string, draft: Draft, order: SandboxRequest) =>
  post<SandboxState>("sandbox", { id, ...draft, ...order });

export interface RecordedAgent {
  id: number;
  name: string;
  first_tick: number;
  last_tick: number;
}

export interface Group {
  kind: "different" | "chance" | "unknown";
  node: string;
  where: string;
  text: string;
  count: number;
  /** [agent, first tick, last tick] */
  spans: [number, number, number][];
}

export interface WhatIfResult {
  recording: string;
  is_live: boolean;
  /** Whether earlier ticks were left out. */
  is_partial: boolean;
  first_tick: number;
  last_tick: number;
  everyone: RecordedAgent[];
  agents: RecordedAgent[];
  summary: string;
  caveat: string;
  decisions: number;
  different: number;
  groups: Group[];
  not_judged: string[];
}

/** Null if no recording is open. A running game is read again only for a new `reading`. */
export async function getWhatIf(draft: Draft, agent: number, reading: string, signal: AbortSignal) {
  const judged = await post<WhatIfResult | { recording: null }>(
    "what_if",
    { ...draft, agent, reading },
    signal,
  );
  return judged.recording === null ? null : judged;
}
