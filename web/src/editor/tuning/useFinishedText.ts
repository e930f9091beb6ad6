/** The text without what is still being typed: `health`, on the way to `health < 20`, must not run. */

import { useEffect, useState } from "react";
import { type Draft, type View, withUnsaved } from "../api";
import type { Store } from "../store";

export interface Finished {
  view: View;
  /** With the files that it reads, since a field may edit one of those. */
  draft: Draft;
}

const finishedIn = ({ file, now: { view } }: Store) => ({
  view,
  draft: withUnsaved({ file, text: view.text }),
});

const isField = (target: EventTarget | null) =>
  target instanceof Element && target.matches(".form [role=combobox]");

export function useFinishedText(store: Store): Finished {
  const [finished, setFinished] = useState(() => finishedIn(store));
  useEffect(() => {
    const take = () => setFinished((old) => (old.view === store.now.view ? old : finishedIn(store)));
    // A command may move the keyboard to a field just after its edit, as to the guard of a new transition.
    const onChange = () =>
      store.settled().then(() => setTimeout(() => isField(document.activeElement) || take()));
    const onFinish = ({ target }: Event) => isField(target) && setTimeout(() => store.settled().then(take));
    // Enter, an arrow that steps a number, or a shortcut. What the list of names takes does not come here.
    const onKeyDown = (event: KeyboardEvent) => event.defaultPrevented && onFinish(event);
    const stopped = new AbortController();
    addEventListener("focusout", onFinish, stopped);
    addEventListener("keydown", onKeyDown, stopped);
    stopped.signal.addEventListener("abort", store.subscribe(onChange));
    return () => stopped.abort();
  }, [store]);
  return finished;
}
