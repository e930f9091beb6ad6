// The routes of the tools for tuning. Every number in their answers is made by the Python runtime.

import type { Value } from "../../api";
import { type Data, type Draft, post } from "../api";
import type { Plot, SandboxState, SweepResult, WhatIfResult } from "./api.generated";

export type * from "./api.generated";

/** `value_keys` are plotted from `min` to `max`. */
export const getPlots = (curves: Data[], signal?: AbortSignal, range?: { min: number; max: number }) =>
  post<Plot[]>("curves", { curves, ...range }, signal);

export interface SweepQuestion {
  /** Ids, of which the first that is in a utility selector chooses it. */
  near: string[];
  /** The value of the selected consideration. A number that it reads is swept in place of `input`. */
  about?: string;
  input?: string;
  from?: number;
  to?: number;
  values: Record<string, Value>;
}

/** Null if there is no utility selector. */
export const getSweep = (draft: Draft, question: SweepQuestion, signal: AbortSignal) =>
  post<SweepResult | null>("sweep", { ...draft, ...question }, signal);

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

export const postSandbox = (id: string, draft: Draft, request: SandboxRequest) =>
  post<SandboxState>("sandbox", { id, ...draft, ...request });

/** Null if no recording is open. A running game is read again only for a new `reading`. */
export const getWhatIf = (draft: Draft, agent: number, reading: string, signal: AbortSignal) =>
  post<WhatIfResult | null>("what_if", { ...draft, agent, reading }, signal);
