/** Text that is typed in a field and is not in the asset yet. It counts as an unsaved change. */

import { useLayoutEffect, useSyncExternalStore } from "react";

let fields = 0;
const listeners = new Set<() => void>();

function count(change: number) {
  fields += change;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

addEventListener("beforeunload", (event) => fields && event.preventDefault());

/** For a field to tell that it holds such text. */
export function useUnapplied(holdsText: boolean) {
  useLayoutEffect(() => {
    if (!holdsText) return;
    count(1);
    return () => count(-1);
  }, [holdsText]);
}

export const useHasUnapplied = () => useSyncExternalStore(subscribe, () => fields > 0);
