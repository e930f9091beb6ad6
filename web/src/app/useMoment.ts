/** One agent at the playhead: its frame, with the definition that the frame refers to. */

import { useState } from "react";
import { type Definition, type Frame, getDefinition, getFrame } from "../api";
import { type Answer, useQuery } from "../useQuery";

export interface Moment {
  agent: number;
  /** The tick that was asked for. The frame is older if the agent did not think then. */
  tick: number;
  /** Changes with the tick, and when a paused game changes that tick. */
  version: string;
  frame: Frame;
  definition: Definition;
}

/** The data is null before the agent's first tick. */
export function useMoment(agent: number | null, tick: number, version: string): Answer<Moment | null> {
  const [definitions] = useState(() => new Map<number, Definition>());
  return useQuery(agent, version, async (signal) => {
    const frame = agent === null ? null : await getFrame(agent, tick, signal);
    if (agent === null || !frame) return null;
    const definition = definitions.get(frame.definition) ?? (await getDefinition(frame.definition, signal));
    definitions.set(frame.definition, definition);
    return { agent, tick, version, frame, definition };
  });
}
