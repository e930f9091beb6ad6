// The debugger's server as the page sees it. A `tick` is the recorder's frame count, the same for all agents.

/** A number that is not finite arrives as text. `Number(value)` reads either form. */
export type Real = number | "NaN" | "Infinity" | "-Infinity";
/** A value from the game. One of its objects is a label, such as "<Medkit 3>". */
export type Value = null | boolean | number | string | Value[] | { [key: string]: Value };
/** What a decision read, by the text of the expression: `{"target.health": 5}`. */
export type Reads = Record<string, Value>;
/** Two or three coordinates in the game's units. */
export type Point = number[];

// The session and its agents

export interface Session {
  /** The recording's file name, or the game's. */
  title: string;
  /** Tells one recording from the next. Ids of agents and definitions hold only within a run. */
  run: string;
  /** The file of a run that has begun since this one was opened. */
  new_run: string | null;
  first_tick: number;
  /** In a live game this grows, and old ticks are forgotten. Every tick up to it can be asked for. */
  last_tick: number;
  /** The first and last tick of each stretch that the recorder had to drop. */
  gaps: [number, number][];
  live: Live | null;
}

export interface Agent {
  id: number;
  name: string;
  archetype: string;
  /** Its innermost paths at the tick asked for; in a live game, now. Empty if it is not there then. */
  active: string[];
  /** The ticks with details. Null for a live agent that has not been watched. */
  first_tick: number | null;
  last_tick: number | null;
}

export interface AgentList {
  /** How many there are, and how many match the search. `agents` is the asked slice of the matches. */
  total: number;
  matching: number;
  agents: Agent[];
}

// Definitions

export interface Definition {
  id: number;
  name: string;
  root: Part;
  inputs: Declared[];
  blackboard: Declared[];
}

export interface Declared {
  name: string;
  type: string;
  min: Real | null;
  max: Real | null;
  values: Value[];
}

/** A node, state, named history or behavior. */
export interface Part {
  id: string;
  /** "machine", "state", "history", "utility", "behavior", "action" (the game's), or a built-in's word. */
  kind: string;
  /** A state's or behavior's name, or a node's word: "Chase", "sequence", "move_to". */
  name: string;
  /** The name with a node's arguments: "move_to(target: player, radius: 2)". */
  label: string;
  /** The path of the nearest state or behavior, itself included. */
  path: string;
  /** Its place in its parent: "states", "histories", "behaviors", "do", "then", "else"... */
  slot: string;
  /** Its other settings, a line each: "every: 10 ticks", "enter: roar", "uninterruptible". */
  details: string[];
  /** In written order. The steps of `enter`, `exit` and transitions are words in `details` and labels. */
  children: Part[];
  parallel: boolean;
  final: boolean;
  /** A state's own transitions, or a history's default. */
  transitions: Transition[];
  /** A layer's transitions from any child. */
  any: Transition[];
  /** How a layer that is not parallel picks its first child; never empty for one. */
  initial: Transition[];
  /** Those of a behavior, or of an action that scores. */
  considerations: Consideration[];
}

export interface Transition {
  /** Unique in the definition; what a frame's `guards` and `last_transitions` refer to. */
  id: string;
  /** The `transition` of events. */
  key: string;
  /** Ids of states. Empty if it stays, or if it `returns` to the previous state. */
  targets: string[];
  returns: boolean;
  /** Whether it is tested without a message: it has no `on`. */
  polled: boolean;
  /** All it says but where it leads: "on Hit when armor < 1 / flinch". May be empty. */
  label: string;
}

export interface Consideration {
  name: string;
  /** The expression. */
  value: string;
  role: "score" | "filter" | "both";
  /** The range in words, since it may be an expression. */
  min: string;
  max: string;
  curve: string;
  /** [normalized, score] from 0 to 1. Null if the curve is the game's code or depends on its values. */
  points: [number, number][] | null;
}

// One agent at one tick

export type Status = "running" | "succeeded" | "failed" | "interrupted";

export interface Frame {
  /** The agent's latest tick at or before the one asked for. */
  tick: number;
  /** The brain's clock and step, in seconds. */
  now: number;
  dt: number;
  definition: number;
  active: string[];
  /** The ids of the running nodes, states and behaviors, each with the clock at its start. */
  running: Record<string, number>;
  /** By node id: running now, or how it last ended within the last few seconds. */
  statuses: Record<string, { status: Status; tick: number }>;
  /** By transition id: its latest test while its source has been active. */
  guards: Record<string, Guard>;
  /** The transitions of the latest tick that had any, in order. */
  last_transitions: Fired[];
  /** By the id of each utility selector that is running, or ran lately: its latest scoring pass. */
  scoring_passes: Record<string, ScoringPass>;
  inputs: Record<string, Value>;
  /** The inputs that no decision read in this tick, which may be out of date. */
  unread: string[];
  blackboard: Record<string, Value>;
  /** The inputs and blackboard entries that differ from the frame before. */
  changed: string[];
  position: Point | null;
  events: Event[];
}

export interface Guard {
  tick: number;
  /** Whether all the parts that were tested held. */
  value: boolean;
  /** Those of "done", "after" and "when" that were tested. */
  parts: Record<string, boolean>;
  reads: Reads;
  /** The id of the locked state or behavior that held it back. */
  held_by: string | null;
}

export interface Fired {
  tick: number;
  /** The transition's id, and the ids of the state it left and of those it led to. */
  transition: string;
  source: string;
  targets: string[];
  message: string | null;
}

export interface ScoringPass {
  tick: number;
  /** Best first. A behavior with `for_each` has one for each target. */
  candidates: Candidate[];
}

export interface Candidate {
  /** The behavior's id. */
  behavior: string;
  target: Value;
  /** 0 if it was vetoed or invalid. */
  total: Real;
  /** Why it was out: "when", "cooldown", "no_repeat", "back_off", "for_each" (no targets) or a consideration. */
  veto: string | null;
  invalid: boolean;
  /** Whether it was close enough to the best to be picked, and whether it ran after this scoring pass. */
  in_range: boolean;
  chosen: boolean;
  /** In the order of the behavior's `considerations`; null for those that were not reached. */
  considerations: (Reading | null)[];
  reads: Reads;
}

export interface Reading {
  raw: Value;
  /** Both null if it was invalid. */
  normalized: number | null;
  score: number | null;
}

/** As recorded. `node` is the id of where it happened. */
export type Event = { node: string } & (
  | { kind: "guard"; part: string; value: boolean; transition?: string; reads?: Reads }
  | { kind: "transition"; transition: string; targets: string[]; message: string | null }
  | { kind: "held"; by: string; transition?: string; message: string | null }
  | { kind: "latched"; transition: string; message: string }
  | { kind: "consideration"; name: string; raw: Value; normalized: Real; score: Real; target: Value }
  | { kind: "invalid"; name: string; raw: Value; min: Value; max: Value; target: Value }
  | { kind: "veto"; by: string; target: Value }
  | { kind: "score"; total: Real; target: Value }
  | { kind: "scored"; running: string | null; running_target: Value }
  | { kind: "choice"; total: Real; target: Value }
  | { kind: "start"; action: string }
  | { kind: "stop"; action: string; status: string; reason: string }
  | { kind: "end"; status: string }
  | { kind: "message"; name: string; data: Value; sender: Value; failed: boolean; heard_by: string[] }
  | { kind: "token"; change: string; token: Value }
  | { kind: "error"; type: string; text: string }
  | { kind: "log"; level: Value; category: string | null; text: string }
  | { kind: "draw"; shape: string; where: Value[]; style: Record<string, Value> }
  | { kind: "control"; text: string }
);

// One agent over time

export interface Timeline {
  /** Outer layers first. */
  lanes: Lane[];
  /** Messages, log lines and errors, in order. */
  marks: Mark[];
  /** How many marks were left out, evenly, because the range holds more than 5,000. Errors never are. */
  omitted: number;
}

/** A layer of a machine, or a utility selector: what was active in it, and when. */
export interface Lane {
  /** The path around its spans: "" for the outermost, then "Combat", "Combat/Ranged". */
  path: string;
  depth: number;
  /** In order, both ticks included. The regions of a parallel state each have a lane of their own. */
  spans: { name: string; path: string; first: number; last: number }[];
}

export interface Mark {
  tick: number;
  event: Extract<Event, { kind: "message" | "log" | "error" }>;
}

export interface Scores {
  /** The ticks of at most 600 looks, spread over the range. */
  ticks: number[];
  /** By behavior id, a value for each of `ticks`: its best total, or null if it was not scored. */
  totals: Record<string, (Real | null)[]>;
  /** For each of `ticks`, the id of the behavior that ran after that scoring pass. */
  chosen: (string | null)[];
}

// The world from above

export interface World {
  /** Those with a position. In a live game all of them at the last tick, and the watched ones before it. */
  agents: { id: number; name: string; archetype: string; position: Point; active: string[] }[];
  shapes: Shape[];
}

export interface Shape {
  /** The agent that drew it (0 for the level's scenery), and the id of the node. */
  agent: number;
  node: string;
  shape: "point" | "line" | "path" | "circle" | "box" | "text";
  /** One for a point, circle or text; two for a line or a box's opposite corners; any number for a path. */
  points: Point[];
  radius: number | null;
  text: string | null;
  /** A CSS color, if the game gave one. */
  color: string | null;
}

// Questions

export interface Explanation {
  lines: string[];
}

export interface Finding {
  code: string;
  agent: number;
  agent_name: string;
  first_tick: number;
  last_tick: number;
  node: string | null;
  message: string;
}

// A live game

export interface Live {
  paused: boolean;
  /** The agents that are traced in detail: those that a page watches or a breakpoint covers. */
  watched: number[];
  breakpoints: Breakpoint[];
  /** What paused the game, until it goes on. */
  hit: { breakpoint: number; agent: number; tick: number; text: string } | null;
}

export interface NewBreakpoint {
  /** It pauses when a state or behavior is entered, a message arrives, or an expression becomes true. */
  kind: "state" | "behavior" | "message" | "expression";
  /** A name or path, a message's name, or the expression. */
  text: string;
  /** Null for any agent; a message is then noticed only in the watched ones. */
  agent: number | null;
}

export interface Breakpoint extends NewBreakpoint {
  id: number;
  hits: number;
}

export type Command =
  | { do: "pause" }
  | { do: "resume" }
  | { do: "step" }
  | ({ do: "add_breakpoint" } & NewBreakpoint)
  | { do: "remove_breakpoint"; id: number }
  /** `data` and `value` are text as typed, read as in an asset: `3`, `true`, `north`, `{damage: 5}`. */
  | { do: "send"; agent: number; name: string; data?: string }
  | { do: "set"; agent: number; key: string; value: string };

// The client

/** A refusal. Its message is a sentence for the user. */
export class ApiError extends Error {}

const token = new URLSearchParams(location.search).get("token") ?? "";

type Query = Record<string, string | number | undefined>;

export async function request<T>(path: string, init: RequestInit): Promise<T> {
  const response = await fetch(`/api/${path}`, { ...init, headers: { Authorization: `Bearer ${token}` } });
  if (!response.ok) throw new ApiError(await response.text());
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

/** Every word of `search` must be in the name, archetype or path. The default `limit` is all of them. */
export const getAgents = (
  query: { tick?: number; search?: string; offset?: number; limit?: number },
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

/** `name` is the name, path or id of a state or behavior. */
export const getWhyNot = (agent: number, tick: number, name: string, signal?: AbortSignal) =>
  get<Explanation>("why_not", { agent, tick, name }, signal);

/** This reads whole recordings, so it can take seconds. */
export const getFindings = (agent?: number, signal?: AbortSignal) =>
  get<Finding[]>("findings", { agent }, signal);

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
