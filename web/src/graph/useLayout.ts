import { useEffect, useState } from "react";
import type { Part } from "../api";
import { buildBoxes } from "./boxes";
import { type LastSettings, type Layout, layOut } from "./layout";
import { buildLinks } from "./links";
import type { PartIndex } from "./parts";

interface Result {
  /** The last layout stays until the next is ready. */
  layout?: Layout;
  index?: PartIndex;
  folded?: ReadonlySet<string>;
  isCompact?: boolean;
  error?: string;
}

/** Lays out a part, and again only when it changes or something is folded or opened. */
export function useLayout(
  part: Part,
  name: string,
  index: PartIndex,
  folded: ReadonlySet<string>,
  { isCompact = false, lastSettings }: { isCompact?: boolean; lastSettings?: LastSettings },
) {
  const [result, setResult] = useState<Result>({});
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const root = buildBoxes(part, name, folded, isCompact);
    layOut(root, buildLinks(root, index, isCompact), { signal, lastSettings, isCompact }).then(
      (layout) => signal.aborted || setResult({ layout, index, folded, isCompact }),
      (error) =>
        signal.aborted || setResult((last) => ({ ...last, index, folded, isCompact, error: `${error}` })),
    );
    return () => controller.abort();
  }, [part, name, index, folded, isCompact, lastSettings]);
  return {
    layout: result.layout,
    error: result.error,
    isBusy: result.folded !== folded || result.index !== index || result.isCompact !== isCompact,
  };
}
