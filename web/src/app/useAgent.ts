/** Which agent the page is about. It starts as the one in the address, or else the first. */

import { useState } from "react";
import { type Agent, getAgent, getAgents } from "../api";
import { useQuery } from "../useQuery";
import { fromAddress } from "./address";

const DELAY_MS = 300;

interface Selection {
  agent: Agent | null;
  /** Whether it came with a tick, as from a link or a finding. Otherwise the page looks for a good one. */
  hasTick: boolean;
  /** The id that was asked for, if no agent has it. */
  missing: number | null;
}

/** While it `isSeeking` another agent by its id, the selection is still the one before. */
export function useAgent(revision: number) {
  const [selection, setSelection] = useState<Selection>({ agent: null, hasTick: false, missing: null });
  const [sought, setSought] = useState<{ id: number | null; hasTick: boolean } | null>(() => ({
    id: fromAddress("agent"),
    hasTick: fromAddress("tick") !== null,
  }));
  // Each search is a new subject, or the answer to an earlier one for the same id would be taken.
  const [rounds, setRounds] = useState(0);

  const { data: found } = useQuery(
    sought ? rounds : null,
    revision,
    async (signal) =>
      (typeof sought?.id === "number" && (await getAgent(sought.id, signal))) ||
      selection.agent ||
      (await getAgents({ limit: 1 }, signal)).agents[0],
    DELAY_MS,
  );
  if (sought && found) {
    setSelection({
      agent: found,
      hasTick: sought.hasTick,
      missing: found.id === sought.id ? null : sought.id,
    });
    setSought(null);
  }

  function select(agent: Agent | number, hasTick = false) {
    setRounds((count) => count + 1);
    setSought(typeof agent === "number" ? { id: agent, hasTick } : null);
    if (typeof agent !== "number") setSelection({ agent, hasTick, missing: null });
  }
  return { ...selection, isSeeking: sought !== null, select };
}
