/** What the three tools below the canvas have in common. */

import { useState } from "react";
import { type Address, startsWith, type View } from "../api";

const kept = new Map<string, unknown>();

/** State that outlives its component, so that a tool is as it was left when its tab comes back. */
export function usePersistentState<State>(key: string, initial: State): [State, (next: State) => void] {
  const [, redraw] = useState({});
  const keep = (next: State) => {
    kept.set(key, next);
    redraw({});
  };
  return [kept.has(key) ? (kept.get(key) as State) : initial, keep];
}

/** The ids of the part at an address and of those around it, innermost first. */
export const idsAround = (view: View, address: Address | null) =>
  view.parts
    .filter((part) => address && startsWith(address, part.address))
    .reverse()
    .flatMap((part) => part.ids);

export const addressOf = (view: View, id: string) =>
  view.parts.find((part) => part.ids.includes(id))?.address;
