/** Load faults and the checker's findings, each on the part that it is about. */

import { useEffect, useMemo, useState } from "react";
import { useQuery } from "../useQuery";
import { type Address, type Fault, getCheck, type View } from "./api";
import { type Item, type Items, isKeyed, lineage } from "./items";
import type { Store } from "./store";

/** The checker is slow, so it waits for a pause in the typing. */
const PAUSE_MS = 700;

export interface Problem {
  /** "plain" marks what no story reached. */
  tone: "danger" | "warning" | "plain";
  message: string;
  /** "line 12", after the name of the file if that is another. */
  place: string;
  address: Address;
  item: Item | undefined;
  /** The id of the file that it is in, if that is another. */
  file?: string | null;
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
export const faultsOf = ({ data, faults }: View) =>
  data && Object.keys(data).every((key) => key === "cunning") ? [] : faults;

export function problemOf(
  items: Items,
  tone: Problem["tone"],
  about: Partial<Fault> & Pick<Fault, "message" | "address">,
): Problem {
  const { message, address, line, file, file_id } = about;
  const place = [file, line && `line ${line}`].filter(Boolean).join(", ");
  return { tone, message, address, place, item: drawn(items.around(address)), file: file_id };
}

export const listOf = (all: Problem[]): Pick<Problems, "all" | "on" | "within"> => ({
  all,
  on: (item) => all.filter((each) => each.item === item),
  within: (item) => all.filter((each) => each.item && lineage(each.item).includes(item)),
});

/** A version of the project, once it has stayed for a moment. */
export function useRested(version: number, isWanted: boolean): number {
  const [rested, setRested] = useState(version);
  useEffect(() => {
    const timer = setTimeout(() => isWanted && setRested(version), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [version, isWanted]);
  return rested;
}

export function useProblems({ file, now: { view, items, version } }: Store): Problems {
  const isSound = view.faults.length === 0;
  const { data, error } = useQuery(file, useRested(version, isSound), async (signal) => ({
    version,
    ...(await getCheck({ file, text: view.text }, signal)),
  }));
  const report = isSound ? data : undefined;

  return useMemo(() => {
    // Until the next report, those on named parts stay, or every keystroke would make them blink.
    const isFresh = report?.version === version;
    const findings = (report?.findings ?? [])
      .filter(({ address }) => isFresh || isNamedAt(items, address))
      .map((finding) => problemOf(items, "warning", finding));
    const isOnCanvas = ({ item }: Problem) => Number(item?.parent != null);
    const all = [
      ...[...faultsOf(view), ...(report?.faults ?? [])].map((fault) => problemOf(items, "danger", fault)),
      ...findings.sort((a, b) => isOnCanvas(b) - isOnCanvas(a)),
    ];
    return {
      ...listOf(all),
      isChecking: isSound && !isFresh && !error,
      unchecked: error ? [error] : (report?.unchecked ?? []),
    };
  }, [view, items, version, report, error, isSound]);
}
