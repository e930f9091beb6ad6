// The requests to the debugger's server. The types of its answers are generated from its api.py.

import type { Agent, AgentList, Breakpoint, Explanation, Finding, Listeners, Session } from "./api.generated";
import type { Definition, Frame, Scores, Timeline, World } from "./views/api.generated";

export type * from "./api.generated";
export type * from "./views/api.generated";

export type NewBreakpoint = Omit<Breakpoint, "id" | "hits">;

export type Command =
  | { do: "pause" }
  | { do: "resume" }
  | { do: "step" }
  | ({ do: "add_breakpoint"; anyway?: boolean } & NewBreakpoint)
  | { do: "clear_errors" }
  | { do: "remove_breakpoint"; id: number }
  /** `data` and `value` are text as typed, read as in an asset: `3`, `true`, `north`, `{damage: 5}`. */
  | { do: "send"; agent: number; name: string; data?: string; sender?: string; anyway?: boolean }
  | { do: "set"; agent: number; key: string; value: string; anyway?: boolean };

// The client

/** A refusal. Its message is a sentence for the user. */
export class ApiError extends Error {
  /** 403 is for a wrong token, and 409 for a command that looks mistaken but may be given `anyway`. */
  status = 400;
}

const token = new URLSearchParams(location.search).get("token") ?? "";

type Query = Record<string, string | number | undefined>;

export async function request<T>(path: string, init: RequestInit): Promise<T> {
  const response = await fetch(`/api/${path}`, { ...init, headers: { Authorization: `Bearer ${token}` } });
  if (!response.ok) throw Object.assign(new ApiError(await response.text()), { status: response.status });
  return response.json();
}

function get<T>(path: string, query: Query, signal?: AbortSignal): Promise<T> {
  const given = Object.entries(query).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, `${value}`]],
  );
  return request(`${path}?${new URLSearchParams(given)}`, { signal });
}

export const getSession = (signal?: AbortSignal) => get<Session>("session", {}, signal);

/** From then on, the server answers from the session's `new_run`. */
export const openNewRun = () => request<boolean>("open_new_run", { method: "POST" });

export const getAgent = (id: number, signal?: AbortSignal) => get<Agent | null>("agent", { id }, signal);

/** Every word of `search` must be in the name, archetype or path. The default `limit` is all of them. */
export const getAgents = (
  query: { tick?: number; search?: string; offset?: number; limit?: number; current?: number },
  signal?: AbortSignal,
) => get<AgentList>("agents", query, signal);

/** A definition never changes: a reload makes a new one. */
export const getDefinition = (id: number, signal?: AbortSignal) =>
  get<Definition>("definition", { id }, signal);

/** Null before the agent's first recorded tick. */
export const getFrame = (agent: number, tick: number, signal?: AbortSignal) =>
  get<Frame | null>("frame", { agent, tick }, signal);

export const getTimeline = (agent: number, first: number, last: number, signal?: AbortSignal) =>
  get<Timeline>("timeline", { agent, first, last }, signal);

/** `node` is the id of a utility selector. */
export const getScores = (agent: number, node: string, first: number, last: number, signal?: AbortSignal) =>
  get<Scores>("scores", { agent, node, first, last }, signal);

/** With `agent`, only that one's shapes. */
export const getWorld = (tick: number, agent?: number, signal?: AbortSignal) =>
  get<World>("world", { tick, agent }, signal);

export const getWhy = (agent: number, tick: number, signal?: AbortSignal) =>
  get<Explanation>("why", { agent, tick }, signal);

/** `name` is the name, path or id of a state, behavior or node. */
export const getWhyNot = (agent: number, tick: number, name: string, signal?: AbortSignal) =>
  get<Explanation>("why_not", { agent, tick, name }, signal);

/** For one agent or all of an archetype. It reads all their ticks, so it can take seconds. */
export const getWhyNotInRun = (
  name: string,
  of: { agent: number } | { archetype: string },
  signal?: AbortSignal,
) => get<Explanation>("why_not_in_run", { name, ...of }, signal);

/** This reads whole recordings, so it can take seconds. */
export const getFindings = (agent?: number, signal?: AbortSignal) =>
  get<Finding[]>("findings", { agent }, signal);

/** Only a live game answers this. */
export const getListeners = (agent: number, name: string, signal?: AbortSignal) =>
  get<Listeners>("listeners", { agent, name }, signal);

/** Resolves once the game has carried it out. A bad expression, name or value is an `ApiError`. */
export const sendCommand = (command: Command) =>
  request<Session>("command", { method: "POST", body: JSON.stringify(command) });

export interface Connection {
  /** Trace these agents in detail, in place of those before. They have a frame at once, even when paused. */
  watch(agents: number[]): void;
  close(): void;
}

/**
 * Follow a live game: `onSession` is called whenever something has changed, at most ten times a second.
 * Pauses and breakpoints hold only while a page is connected, so that a closed tab never stalls the game.
 */
export function connect(onSession: (session: Session) => void, onLost: () => void): Connection {
  const socket = new WebSocket(`ws://${location.host}/api/live?${new URLSearchParams({ token })}`);
  let watched: number[] = [];
  const tell = () => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify({ watch: watched }));
  socket.onopen = tell;
  socket.onmessage = (message) => onSession(JSON.parse(message.data));
  socket.onclose = onLost;
  return {
    watch(agents) {
      watched = agents;
      tell();
    },
    close() {
      socket.onclose = null;
      socket.close();
    },
  };
}
