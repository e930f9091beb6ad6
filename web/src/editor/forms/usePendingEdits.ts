/** Shows the form's own edits at once, so that the next keystroke builds on them and not on the server's last answer. */

import { useRef, useState } from "react";
import { type Address, type Data, type Edit, startsWith, valueAt } from "../api";
import { isMapping } from "../items";
import type { FormProps } from "./props";
import { without } from "./slots";
import { useUnapplied } from "./unapplied";

interface Shown {
  data: Data;
  address: Address;
}

export function usePendingEdits({ view, address, edit: send }: FormProps) {
  const [ahead, setAhead] = useState<Shown | null>(null);
  useUnapplied(ahead !== null);
  const unanswered = useRef(0);
  const shown = ahead ?? { data: view.whole ?? view.data ?? {}, address };
  // A blur and the click that caused it may both edit before the next render.
  const latest = useRef(shown);
  latest.current = shown;

  function edit(change: Edit, merge?: string) {
    latest.current = {
      data: applied(latest.current.data, change),
      address: followed(latest.current.address, change),
    };
    setAhead(latest.current);
    unanswered.current += 1;
    void send([change], { merge }).finally(() => {
      unanswered.current -= 1;
      if (!unanswered.current) setAhead(null);
    });
  }
  return { ...shown, isAhead: ahead !== null, edit };
}

export function followed(address: Address, edit: Edit): Address {
  if (edit.do !== "rename" || !startsWith(address, edit.at)) return address;
  return address.with(edit.at.length - 1, edit.name);
}

export function moved<Item>(items: Item[], from: number, to: number): Item[] {
  return items.toSpliced(from, 1).toSpliced(to, 0, ...items.slice(from, from + 1));
}

/** Only the edits that the forms make, and not what the server does to references besides. */
function applied(data: Data, edit: Edit): Data {
  const inHolder = (at: Address, change: (holder: Data | undefined, key: string | number) => Data) =>
    replaced(data, at.slice(0, -1), change(valueAt(data, at.slice(0, -1)), at.at(-1) ?? ""));
  const entries = (holder: Data | undefined) => (isMapping(holder) ? Object.entries(holder) : []);
  switch (edit.do) {
    case "set":
      return replaced(data, edit.at, edit.value);
    case "remove":
      if (valueAt(data, edit.at) === undefined) return data;
      return inHolder(edit.at, (holder, key) =>
        Array.isArray(holder)
          ? holder.toSpliced(Number(key), 1)
          : without(Object.fromEntries(entries(holder)), `${key}`),
      );
    case "delete":
      return edit.at.reduce((rest, at) => applied(rest, { do: "remove", at }), data);
    case "add":
      if (edit.name !== undefined) return replaced(data, [...edit.to, edit.name], edit.value);
      return replaced(data, edit.to, [...[valueAt(data, edit.to) ?? []].flat(), edit.value]);
    case "move":
      return inHolder(edit.at, (holder, key) => {
        if (Array.isArray(holder)) return moved(holder, Number(key), edit.index ?? 0);
        const from = entries(holder).findIndex(([name]) => name === key);
        return Object.fromEntries(moved(entries(holder), from, edit.index ?? 0));
      });
    case "rename":
      return inHolder(edit.at, (holder, key) =>
        Object.fromEntries(entries(holder).map(([name, value]) => [name === key ? edit.name : name, value])),
      );
    default:
      return data;
  }
}

function replaced(data: Data | undefined, [step, ...rest]: Address, value: Data): Data {
  if (step === undefined) return value;
  const inner = replaced(valueAt(data, [step]), rest, value);
  if (Array.isArray(data)) return data.toSpliced(Number(step), 1, inner);
  return { ...(isMapping(data) ? data : {}), [step]: inner };
}
