/** Which agent the page is about. It starts as the one in the address, or else the first. */

import { useState } from "react";
import { type Agent, getAgents } from "../api";
import { useQuery } from "../useQuery";
import { fromAddress } from "./address";

const DELAY_MS = 300;

export function useAgent(revision: number): [Agent | null, (agent: Agent | number) => void] {
  const [wanted, setWanted] = useState<Agent | number | null>(() => fromAddress("agent"));
  const isKnown = typeof wanted === "object" && wanted !== null;
  const [shown, setShown] = useState<Agent | null>(null);

  const { data: found } = useQuery(
    isKnown ? null : (wanted ?? "first"),
    revision,
    async (signal) => {
      const { agents } = await getAgents({ limit: wanted === null ? 1 : undefined }, signal);
      const found = agents.find((agent) => agent.id === wanted);
      if (found || !shown || typeof wanted !== "number") return found ?? agents[0];
      // It has left a live game, but its ticks may still be there.
      return {
        id: wanted,
        name: `Agent #${wanted}`,
        archetype: "",
        active: [],
        first_tick: null,
        last_tick: null,
      };
    },
    DELAY_MS,
  );
  if (found && !isKnown) setWanted(found);
  if (isKnown && wanted !== shown) setShown(wanted);
  return [shown, setWanted];
}
