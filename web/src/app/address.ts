/** Keeps the file, the agent and the tick in the address, so that a reload or a link comes back to them. */

import { useEffect, useEffectEvent, useLayoutEffect, useRef, useSyncExternalStore } from "react";

/** Browsers limit how often the address may change. */
const WRITE_EVERY_MS = 300;

function onMove(listener: () => void) {
  addEventListener("popstate", listener);
  return () => removeEventListener("popstate", listener);
}

export const useSearch = () => useSyncExternalStore(onMove, () => location.search);

/** With `edit`, a file's id, this leads to the editor; without, to the debugger. Nothing is loaded again. */
export function go(place: { edit?: string; part?: string }, hash = location.hash) {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  history.pushState(null, "", `?${new URLSearchParams({ token, ...place })}${hash}`);
  dispatchEvent(new PopStateEvent("popstate"));
}

export function fromAddress(name: "agent" | "tick", hash = location.hash): number | null {
  const text = new URLSearchParams(hash.slice(1)).get(name) ?? "";
  return /^\d+$/.test(text) ? Number(text) : null;
}

/** Keeps the address on an agent and a tick, and tells of a link that is pasted over it. With no agent it stays. */
export function useAddress(
  agent: number | null,
  tick: number | null,
  onLink: (agent: number | null, tick: number | null) => void,
) {
  const timer = useRef<number>(undefined);
  const known = useRef(location.hash);
  const write = useEffectEvent(() => {
    timer.current = undefined;
    // A link is in the address a moment before its event comes.
    if (agent === null || location.hash !== known.current) return;
    known.current = tick === null ? `#agent=${agent}` : `#agent=${agent}&tick=${tick}`;
    history.replaceState(null, "", known.current);
  });
  // A timer that began again at each change would never run out while the playhead moves.
  const writeSoon = useEffectEvent(() => {
    timer.current ??= setTimeout(() => write(), WRITE_EVERY_MS);
  });
  const follow = useEffectEvent(({ newURL }: HashChangeEvent) => {
    const { hash } = new URL(newURL);
    known.current = hash;
    onLink(fromAddress("agent", hash), fromAddress("tick", hash));
    clearTimeout(timer.current);
    timer.current = undefined;
    writeSoon();
  });

  // biome-ignore lint/correctness/useExhaustiveDependencies: these are what is written
  useEffect(() => writeSoon(), [agent, tick]);
  useLayoutEffect(() => {
    const listener = (event: HashChangeEvent) => follow(event);
    addEventListener("hashchange", listener);
    return () => {
      removeEventListener("hashchange", listener);
      clearTimeout(timer.current);
    };
  }, []);
}
