// The events of a recording, which the server passes on as they are. docs/recording.md has their format.

import type { Reads, Real, Value } from "./api";

export type Holder = { agent: string };
export type Invitation = { name: string; phase: string; partner: Holder | null };

/** `node` is the id of where it happened. */
export type Event = { node: string } & (
  | { kind: "guard"; part: string; value: boolean; transition?: string; reads?: Reads }
  | { kind: "transition"; transition: string; targets: string[]; message: string | null }
  | { kind: "enter" | "exit" }
  | { kind: "held"; by: string; transition?: string; message: string | null }
  | { kind: "latched"; transition: string; message: string }
  | { kind: "consideration"; name: string; raw: Value; normalized: Real; score: Real; target: Value }
  | { kind: "invalid"; name: string; raw: Value; min: Value; max: Value; target: Value }
  | { kind: "veto"; by: string; target: Value }
  | { kind: "score"; total: Real; target: Value }
  | { kind: "scored"; running: string | null; running_target: Value }
  | { kind: "margin"; margin: Real }
  | { kind: "choice"; total: Real; target: Value }
  | { kind: "start"; action: string }
  | { kind: "stop"; action: string; status: string; reason: string }
  | { kind: "end"; status: string }
  | {
      kind: "message";
      name: string;
      data: Value;
      sender: Value;
      failed: boolean;
      heard_by: string[];
      invitation?: true;
    }
  | ({ kind: "invitation" } & Invitation)
  | { kind: "token"; change: string; token: Value; seat?: number }
  | { kind: "continued"; step: string }
  | { kind: "kept"; target: Value }
  | { kind: "refused"; token: Value; holders: Holder[] }
  | ({
      kind: "wait";
      seconds?: Real;
      messages?: string[];
      token?: Value;
      holders?: Holder[];
    } & Partial<Invitation>)
  | { kind: "position"; candidates: { point: Value; score: Real | null }[]; winner: number | null }
  | { kind: "resumed"; last_seen: number }
  | { kind: "error"; type: string; text: string }
  | { kind: "log"; level: Value; category: string | null; text: string }
  | { kind: "draw"; shape: string; where: Value[]; style: Record<string, Value> }
  | { kind: "control"; text: string }
);
