/** Load faults and the checker's findings, each on the part that it is about. */

import { useEffect, useMemo, useState } from "react";
import { useQuery } from "../useQuery";
import { type Address, getCheck, type View } from "./api";
import { type Item, type Items, isKeyed, lineage } from "./items";

/** The checker is slow, so it waits for a pause in the typing. */
const PAUSE_MS = 700;

export interface Problem {
  tone: "danger" | "warning";
  message: string;
  /** "line 12", after the name of the file if that is another. */
  place: string;
  address: Address;
  item: Item | undefined;
}

export interface Problems {
  all: Problem[];
  /** Those of a part, and those of the parts inside it as well. */
  on(item: Item): Problem[];
  within(item: Item): Problem[];
  isChecking: boolean;
  /** What the checker could not do, a sentence each. */
  unchecked: string[];
}

/** A curve or a transition's step is not drawn, so the part around it stands for it. */
const drawn = (item: Item | undefined) =>
  item &&
  (lineage(item).find(({ kind }) => kind === "transition") ??
    (item.kind === "curve" ? (item.parent ?? item) : item));

function isNamedAt(items: Items, address: Address): boolean {
  const item = items.at(address);
  return item !== undefined && isKeyed(item);
}

/** A new file has no root yet, which is not shown as a fault. */
export const faultsOf = ({ text, faults }: View) => (text.trim() ? faults : []);

export function useProblems(file: string, view: View, items: Items): Problems {
  const isSound = view.faults.length === 0;
  const [rested, setRested] = useState(view.text);
  useEffect(() => {
    const timer = setTimeout(() => isSound && setRested(view.text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [view.text, isSound]);
  const { data, error } = useQuery(file, rested, async (signal) => ({
    text: rested,
    ...(await getCheck({ file, text: rested }, signal)),
  }));
  const report = isSound ? data : undefined;

  return useMemo(() => {
    const problem = (
      tone: Problem["tone"],
      about: { message: string; address: Address; line: number | null },
      other?: string | null,
    ) => {
      const { message, address, line } = about;
      const place = [other, line && `line ${line}`].filter(Boolean).join(", ");
      return { tone, message, address, place, item: drawn(items.around(address)) };
    };
    // Until the next report, those on named parts stay, or every keystroke would make them blink.
    const isFresh = report?.text === view.text;
    const findings = (report?.findings ?? [])
      .filter(({ address }) => isFresh || isNamedAt(items, address))
      .map((finding) => problem("warning", finding));
    const isOnCanvas = ({ item }: Problem) => Number(item?.parent != null);
    const all = [
      ...faultsOf(view).map((fault) => problem("danger", fault, fault.file)),
      ...findings.sort((a, b) => isOnCanvas(b) - isOnCanvas(a)),
    ];
    return {
      all,
      on: (item) => all.filter((each) => each.item === item),
      within: (item) => all.filter((each) => each.item && lineage(each.item).includes(item)),
      isChecking: isSound && !isFresh && !error,
      unchecked: error ? [error] : (report?.unchecked ?? []),
    };
  }, [view, items, report, error, isSound]);
}
