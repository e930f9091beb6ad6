/** The text of a field, which stays as it was typed for as long as it means what the asset holds. */

import { type KeyboardEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import type { Data } from "../api";
import { useForm } from "./context";
import { format, parse } from "./literals";
import type { Control } from "./schema";
import type { Slot } from "./slots";
import { useUnapplied } from "./unapplied";

interface Typing {
  text: string;
  /** What the asset holds because of it. */
  meant: string;
  isWhole: boolean;
  /** Since the field got the focus: the slot as it was then, so that each edit replaces the one before it. */
  run?: { slot: Slot; merge: string };
}

let sessions = 0;

const keyOf = (value: Data | undefined) => JSON.stringify(value ?? null);

export const isSaving = ({ key, code, ctrlKey, metaKey }: KeyboardEvent) =>
  (key === "s" || code === "KeyS") && (ctrlKey || metaKey);

/** Runs when the component goes, since the browser sends no blur to a field that is taken away. */
export function useLeaving(leave: () => void) {
  const onLeave = useEffectEvent(leave);
  useEffect(() => () => onLeave(), []);
}

export function useTyping(slot: Slot, control: Control) {
  const { edit } = useForm();
  const [held, hold] = useState<Typing | null>(null);
  // An undo, or a refused edit, ends the typing.
  const typing = held?.meant === keyOf(slot.value) ? held : null;
  if (held && !typing) hold(null);
  const isEmptied = typing !== null && ["", "="].includes(typing.text.trim());
  useUnapplied(typing?.isWhole === false);
  const finished = useRef<Typing | null>(null);

  function type(text: string) {
    // An emptied key stays until the field is left, so that it keeps its place and its comment.
    const value = text.trim() ? parse(text, control) : null;
    const run = typing?.run ?? { slot, merge: `typing ${++sessions}` };
    const meant = keyOf(value === undefined ? slot.value : value);
    hold({ text, meant, isWhole: value !== undefined, run });
    if (value !== undefined && meant !== keyOf(slot.value)) edit(run.slot.write(value), run.merge);
  }

  function finish() {
    if (!typing?.run || finished.current === typing) return;
    finished.current = typing;
    const { slot: first, merge } = typing.run;
    hold(typing.isWhole ? null : { ...typing, run: undefined });
    if (!isEmptied || slot.value === undefined) return;
    const erasure = slot.erase();
    // Emptying and erasing are one step of undo, unless the first also spelled a short form out.
    edit(erasure, JSON.stringify(first.erase()) === JSON.stringify(erasure) ? merge : undefined);
  }
  useLeaving(finish);

  return {
    text: typing?.text ?? format(slot.value, control),
    isTyping: typing !== null,
    isEmptied,
    isWhole: typing?.isWhole ?? true,
    type,
    finish,
    drop: () => hold(null),
  };
}
