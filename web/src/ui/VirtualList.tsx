/** A list that renders only the rows in view, so its cost does not grow with its length. */

import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { useSize } from "./useSize";

const SPARE_ROWS = 4;

interface Props {
  length: number;
  rowHeight: number;
  /** The index of a row to bring into view whenever it changes. */
  reveal: number;
  /** A new one brings the same row into view again. */
  occasion?: string;
  onScroll?(topRow: number): void;
  children(index: number): ReactNode;
}

export function VirtualList({ length, rowHeight, reveal, occasion, onScroll, children }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const { height } = useSize(box);
  const [topRow, setTopRow] = useState(0);

  // biome-ignore lint/correctness/useExhaustiveDependencies: an occasion is a reason to run
  useLayoutEffect(() => {
    const list = box.current;
    if (!list || reveal < 0) return;
    const top = reveal * rowHeight;
    const isInView = top >= list.scrollTop && top + rowHeight <= list.scrollTop + list.clientHeight;
    if (!isInView) list.scrollTop = top - (list.clientHeight - rowHeight) / 2;
  }, [reveal, occasion, rowHeight]);

  function scrolled(list: HTMLElement) {
    const row = Math.floor(list.scrollTop / rowHeight);
    setTopRow(row);
    onScroll?.(row);
  }

  const count = Math.min(length, Math.ceil(height / rowHeight) + 2 * SPARE_ROWS);
  const first = Math.max(0, Math.min(topRow - SPARE_ROWS, length - count));
  return (
    <div className="scroll" ref={box} onScroll={(event) => scrolled(event.currentTarget)}>
      <div style={{ height: length * rowHeight, paddingTop: first * rowHeight, overflowAnchor: "none" }}>
        {Array.from({ length: count }, (_, index) => children(first + index))}
      </div>
    </div>
  );
}
