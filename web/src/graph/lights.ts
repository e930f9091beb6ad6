/** What a frame says about the things that are drawn. This is all that the graph knows of recordings. */

import type { Frame, Part, Reads, Status } from "../api";
import { isNamed } from "./parts";

export interface Verdict {
  /** "idle": its state is not active, or it has not been tested. "stale": not polled on this tick. */
  state: "idle" | "true" | "false" | "stale" | "held" | "taken";
  /** Its value when it was last tested. */
  value?: boolean;
  words: string;
  reads: Reads;
}

export interface Lights {
  isRunning(id: string): boolean;
  status(id: string): Status | undefined;
  /** The tick of a status that is left over from an earlier pass through its tree. */
  earlier(id: string): number | undefined;
  /** The ids of the transitions that were last taken. */
  taken: string[];
  /** The seconds for which it has run. */
  elapsed(id: string): number | undefined;
  verdict(transition: string): Verdict;
  /** A behavior's best total in its selector's latest scoring pass. */
  score(behavior: string): number | undefined;
}

const IDLE: Verdict = { state: "idle", words: "", reads: {} };

export function lightsOf(frame: Frame | null): Lights {
  const running = new Map(Object.entries(frame?.running ?? {}));
  const statuses = new Map(Object.entries(frame?.statuses ?? {}));
  const scores = new Map<string, number>();
  for (const [selector, pass] of Object.entries(frame?.scoring_passes ?? {})) {
    if (!running.has(selector)) continue;
    for (const { behavior, total } of pass.candidates.toReversed()) scores.set(behavior, Number(total));
  }
  return {
    isRunning: (id) => running.has(id),
    status: (id) => (running.has(id) ? "running" : statuses.get(id)?.status),
    earlier: (id) => (statuses.get(id)?.earlier ? statuses.get(id)?.tick : undefined),
    taken: frame?.last_transitions.map(({ transition }) => transition) ?? [],
    elapsed: (id) => (frame && running.has(id) ? frame.now - (running.get(id) ?? 0) : undefined),
    verdict: (transition) => (frame ? verdictOf(frame, transition) : IDLE),
    score: (behavior) => scores.get(behavior),
  };
}

function verdictOf(frame: Frame, transition: string): Verdict {
  const guard = frame.guards[transition];
  const fired = frame.last_transitions.find((each) => each.transition === transition);
  const reads = guard?.reads ?? {};
  if (guard?.held_by) return { state: "held", words: `held by the lock on ${guard.held_by}`, reads };
  if (fired) {
    // A transition back to its own state goes on being tested.
    const since = guard && guard.tick > fired.tick ? `; ${guard.value} on tick ${guard.tick}` : "";
    return { state: "taken", words: `taken on tick ${fired.tick}${since}`, reads };
  }
  if (!guard) return IDLE;
  const { value, tick } = guard;
  if (tick < frame.tick)
    return { state: "stale", value, words: `not polled; ${value} on tick ${tick}`, reads };
  return { state: value ? "true" : "false", value, words: `${value}`, reads };
}

export function statusInWords(id: string, lights: Lights): string | undefined {
  const earlier = lights.earlier(id);
  return earlier === undefined
    ? lights.status(id)
    : `${lights.status(id)} in an earlier pass, on tick ${earlier}`;
}

/** The names that lead from a folded box to the innermost thing that runs in it. */
export function runningInside(part: Part, lights: Lights): string[] {
  const child = part.children.find((each) => lights.isRunning(each.id));
  if (!child) return [];
  const deeper = runningInside(child, lights);
  return isNamed(child) || !deeper.length ? [child.name, ...deeper] : deeper;
}
