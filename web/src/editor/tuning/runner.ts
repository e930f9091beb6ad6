/** The page's end of one file's sandbox. It outlives the panel, and sends one request at a time. */

import type { Value } from "../../api";
import { ApiError, type Draft } from "../api";
import { postSandbox, type SandboxRequest, type SandboxState } from "./api";

const TICKS_A_SECOND = 60;
const DELAY_MS = 80;
const LONGEST_GAP = 0.5;
const LOST = "The editor's server does not answer.";

interface Snapshot {
  state: SandboxState | null;
  /** Values that have been set, and not yet answered for. */
  pending: Record<string, Value>;
  problem: string | null;
  isPlaying: boolean;
  /** Whether a value has been set since the last tick. */
  hasUnseenValues: boolean;
  speed: number;
  /** Whether actions succeed by themselves, after `seconds`. */
  endsActions: boolean;
  seconds: number;
}

export class Runner {
  private static all = new Map<string, Runner>();
  readonly id = crypto.randomUUID();
  private listeners = new Set<() => void>();
  private requests: SandboxRequest[] = [];
  private isBusy = false;
  private working = Promise.resolve();
  private playedTo = 0;
  now: Snapshot = {
    state: null,
    pending: {},
    problem: null,
    isPlaying: false,
    hasUnseenValues: false,
    speed: 1,
    endsActions: false,
    seconds: 1,
  };

  private constructor(private draft: Draft) {}

  static of(file: string): Runner {
    const runner = Runner.all.get(file) ?? new Runner({ file, text: "" });
    Runner.all.set(file, runner);
    return runner;
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  change(changes: Partial<Snapshot>): void {
    this.now = { ...this.now, ...changes };
    for (const listener of this.listeners) listener();
  }

  follow(draft: Draft): void {
    this.draft = draft;
    if (!this.requests.length) this.request({});
  }

  play(isPlaying: boolean): void {
    this.change({ isPlaying });
    this.playedTo = performance.now();
    this.work();
  }

  set(name: string, value: Value): void {
    this.change({ pending: { ...this.now.pending, [name]: value } });
    const last = this.requests.at(-1);
    if (last?.set && name in last.set) last.set = { [name]: value };
    else this.request({ set: { [name]: value } });
  }

  request(request: SandboxRequest): void {
    this.requests.push(request);
    this.work();
  }

  /** Resolves once a paused sandbox has done all that it was asked. */
  settled = () => this.working;

  private work(): void {
    if (!this.isBusy) this.working = this.sendAll();
  }

  private async sendAll(): Promise<void> {
    this.isBusy = true;
    while (this.requests.length || (this.now.isPlaying && this.listeners.size)) {
      await this.send(this.requests.shift());
      if (this.now.isPlaying && !this.requests.length)
        await new Promise((done) => setTimeout(done, DELAY_MS));
    }
    this.isBusy = false;
  }

  /** A refusal stays on show until the user's next request. */
  private async send(request: SandboxRequest | undefined): Promise<void> {
    const { draft, now } = this;
    const whole = {
      ...request,
      ticks: (request?.ticks ?? 0) + this.ticksDue(),
      actions_last: now.endsActions ? now.seconds : 0,
    };
    const changes = await postSandbox(this.id, draft, whole).then(
      (state) => (request ? { state, problem: null } : { state }),
      (error) =>
        error instanceof ApiError && request
          ? { problem: error.message }
          : { problem: error instanceof ApiError ? error.message : LOST, isPlaying: false },
    );
    const isAnswered = (name: string) => !this.requests.some(({ set }) => set && name in set);
    const pending = Object.fromEntries(
      Object.entries(this.now.pending).filter(([name]) => !isAnswered(name)),
    );
    const hasUnseenValues =
      !whole.ticks && !request?.restart && (now.hasUnseenValues || Boolean(request?.set));
    this.change({ ...changes, pending, hasUnseenValues });
  }

  private ticksDue(): number {
    if (!this.now.isPlaying) return 0;
    const [now, perMs] = [performance.now(), (TICKS_A_SECOND * this.now.speed) / 1000];
    this.playedTo = Math.max(this.playedTo, now - LONGEST_GAP * 1000);
    const ticks = Math.floor((now - this.playedTo) * perMs);
    this.playedTo += ticks / perMs;
    return ticks;
  }
}
