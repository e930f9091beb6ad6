import { useEffect, useState } from "react";
import { type Agent, getAgents } from "../api";
import { fromAddress } from "../app/address";
import type { AssetFile } from "./api";

const DELAY_MS = 250;

/** An agent of a running game that has this file for a brain: the debugger's while it lasts, or else the first. */
export function useLiveAgent({ archetypes }: AssetFile): Agent | undefined {
  const [agent, setAgent] = useState<Agent>();
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    async function poll(known?: Agent) {
      const found = await getAgents({ search: known?.name ?? archetypes[0] }, signal).catch(() => null);
      if (signal.aborted) return;
      // One that has left the game is still listed, with nothing active.
      const ours = (found?.agents ?? []).filter(
        ({ archetype, active }) => archetypes.includes(archetype) && active.length,
      );
      const now = ours.find(({ id }) => id === (known?.id ?? fromAddress("agent"))) ?? ours[0];
      if (JSON.stringify([now?.id, now?.active]) !== JSON.stringify([known?.id, known?.active]))
        setAgent(now);
      setTimeout(() => poll(now), DELAY_MS);
    }
    if (archetypes.length) poll();
    return () => controller.abort();
  }, [archetypes]);
  return agent;
}

/** The ids of its active states and behaviors, which are their paths. */
export const activeIn = ({ active }: Agent) =>
  active.flatMap((path) => path.split("/").map((_, depth, names) => names.slice(0, depth + 1).join("/")));
