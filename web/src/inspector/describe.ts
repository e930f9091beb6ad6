/** Puts an event into words. */

import type { Event, Value } from "../api";
import type { Holder } from "../events";
import type { Outline } from "../outline";
import type { Tone } from "../ui/Panel";
import { brief, lastName, pairs, phaseInWords, several } from "../words";

export interface Description {
  tag: string;
  tone: Tone;
  title: string;
  detail?: string;
}

const LONGEST_VALUE = 80;
const LOG_TONES: Record<string, Tone> = { warning: "warning", error: "danger", critical: "danger" };

/** Events that come on most ticks, and would bury those that say what happened. */
export function isRoutine(event: Event): boolean {
  const { kind } = event;
  if (kind === "invitation") return event.phase === "nobody_asks";
  const ofScoring = ["consideration", "veto", "score", "scored", "margin", "kept"];
  return ["guard", ...ofScoring, "draw", "end"].includes(kind);
}

export function describe(event: Event, outline?: Outline): Description {
  const part = outline?.parts.get(event.node);
  const name = nameOf(event.node);
  const transition =
    "transition" in event ? outline?.transitions.get(event.node)?.get(event.transition ?? "") : undefined;
  const arrow = transition
    ? `${name} → ${transition.targets.map(lastName).join(", ") || (transition.returns ? "back" : "stays")}`
    : name;
  const subject = "target" in event && event.target !== null ? `${name} for ${brief(event.target)}` : name;

  function nameOf(id: string): string {
    return outline?.parts.get(id)?.name ?? (lastName(id.replace(/#.*/, "")) || "the root");
  }

  switch (event.kind) {
    case "transition":
      return {
        tag: "transition",
        tone: "changed",
        title: `${name} → ${event.targets.map(lastName).join(", ")}`,
        detail: transition?.label,
      };
    case "enter":
    case "exit":
      return {
        tag: event.kind,
        tone: event.kind === "enter" ? "active" : "plain",
        title: part?.path ?? name,
      };
    case "guard":
      if (event.part === "due")
        return { tag: "poll", tone: "plain", title: `${name} is ${event.value ? "due" : "not due"}` };
      return {
        tag: transition ? `${event.part} ${event.value ? "✓" : "✗"}` : `${event.value}`,
        tone: event.value ? "active" : "plain",
        title: transition ? arrow : (part?.label ?? name),
        detail: joined(transition?.label || event.part, pairs(event.reads ?? {})),
      };
    case "held":
      return {
        tag: "held",
        tone: "warning",
        title: arrow,
        detail: joined(event.message, `${nameOf(event.by)} is uninterruptible`),
      };
    case "latched":
      return { tag: "latched", tone: "message", title: arrow, detail: `${event.message} is kept for later` };
    case "consideration":
      return {
        tag: "consider",
        tone: "plain",
        title: `${subject}: ${event.name}`,
        detail: [event.raw, event.normalized, event.score].map(brief).join(" → "),
      };
    case "invalid":
      return {
        tag: "invalid",
        tone: "danger",
        title: `${subject}: ${event.name}`,
        detail: pairs({ value: event.raw, min: event.min, max: event.max }),
      };
    case "veto":
      return { tag: "veto", tone: "plain", title: subject, detail: `by ${event.by}` };
    case "score":
      return { tag: "score", tone: "plain", title: subject, detail: brief(event.total) };
    case "scored":
      return {
        tag: "scored",
        tone: "plain",
        title: part?.path || "the root",
        detail: event.running ? `${nameOf(event.running)} was running` : undefined,
      };
    case "margin":
      return { tag: "margin", tone: "plain", title: part?.path || "the root", detail: brief(event.margin) };
    case "choice":
      return { tag: "choice", tone: "changed", title: subject, detail: `scored ${brief(event.total)}` };
    case "start":
      return {
        tag: "start",
        tone: "active",
        title: part?.label ?? event.action,
        detail: part?.path && `in ${lastName(part.path)}`,
      };
    case "stop":
      return {
        tag: "stop",
        tone: event.status === "FAILED" ? "danger" : "plain",
        title: event.action,
        detail: joined(event.status, event.reason !== "FINISHED" && event.reason).toLowerCase(),
      };
    case "end":
      return { tag: "end", tone: "plain", title: part?.label ?? name, detail: event.status };
    case "message": {
      const heard = event.heard_by.length
        ? `heard by ${[...new Set(event.heard_by.map(nameOf))].join(", ")}`
        : !event.invitation && "unheard";
      return {
        tag: "message",
        tone: "message",
        title: event.name,
        detail: joined(
          event.invitation && "an invitation",
          event.failed && "failed",
          heard,
          given("from ", event.sender),
          given("", event.data),
        ),
      };
    }
    case "token":
      return {
        tag: "token",
        tone: event.change === "lost" ? "warning" : "plain",
        title: `${event.change} ${brief(event.token)}`,
        detail: event.seat === undefined ? undefined : `seat ${event.seat}`,
      };
    case "continued":
      return {
        tag: "resume",
        tone: "changed",
        title: outline?.parts.get(event.step)?.label ?? event.step,
        detail: joined("where it had been cut off", part?.path && `in ${lastName(part.path)}`),
      };
    case "kept":
      return { tag: "kept", tone: "plain", title: subject, detail: "it has left the list" };
    case "refused":
      return { tag: "refused", tone: "warning", title: brief(event.token), detail: heldBy(event.holders) };
    case "invitation":
      return {
        tag: "invitation",
        tone: event.phase === "together" ? "active" : "message",
        title: event.name,
        detail: standing(event.phase, event.partner),
      };
    case "wait":
      if (event.phase)
        return {
          tag: "wait",
          tone: "plain",
          title: event.name ?? "",
          detail: standing(event.phase, event.partner),
        };
      return {
        tag: "wait",
        tone: "plain",
        title: joined(
          event.seconds !== undefined && `${brief(event.seconds)} s`,
          event.messages?.join(", "),
          given("the token ", event.token),
        ),
        detail: joined(heldBy(event.holders), part?.path && `in ${lastName(part.path)}`),
      };
    case "position": {
      const winner = event.candidates[event.winner ?? -1];
      return {
        tag: "position",
        tone: winner ? "plain" : "warning",
        title: winner ? `${brief(winner.point)} won` : "no spot was found",
        detail: joined(given("scored ", winner?.score), several(event.candidates.length, "candidate")),
      };
    }
    case "resumed":
      return { tag: "resumed", tone: "warning", title: `not recorded since tick ${event.last_seen}` };
    case "error":
      return { tag: "error", tone: "danger", title: `${event.type}: ${event.text}`, detail: `in ${name}` };
    case "log":
      return {
        tag: `${event.level}`,
        tone: LOG_TONES[`${event.level}`] ?? "plain",
        title: event.text,
        detail: event.category ?? undefined,
      };
    case "draw":
      return { tag: "draw", tone: "plain", title: event.shape, detail: `by ${name}` };
    case "control":
      return { tag: "control", tone: "accent", title: event.text };
    default:
      // A later release may record kinds that this page does not know.
      return { tag: (event as Event).kind, tone: "plain", title: name };
  }
}

function standing(phase: string, partner?: Holder | null): string {
  return [phaseInWords(phase), partner?.agent].filter(Boolean).join(" ");
}

function heldBy(holders: Holder[] = []): string | undefined {
  return holders.length ? `held by ${holders.map(({ agent }) => agent).join(", ")}` : undefined;
}

function given(before: string, value: Value | undefined): string | null {
  if (value === null || value === undefined) return null;
  const text = brief(value);
  return `${before}${text.slice(0, LONGEST_VALUE)}${text.length > LONGEST_VALUE ? "…" : ""}`;
}

function joined(...parts: (string | null | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
