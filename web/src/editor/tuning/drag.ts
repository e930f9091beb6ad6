import type { PointerEvent as Press } from "react";

/** Follows the pointer from a press until it is let go, with how far it has gone in pixels. */
export function drag(
  press: Press<Element>,
  onMove: (dx: number, dy: number, event: PointerEvent) => void,
): void {
  if (press.button !== 0) return;
  press.stopPropagation();
  const over = new AbortController();
  const [target, signal] = [press.currentTarget, over.signal];
  let hasMoved = false;
  const follow = (event: PointerEvent) => {
    const [dx, dy] = [event.clientX - press.clientX, event.clientY - press.clientY];
    // A click may move the pointer a little, which is no edit.
    hasMoved ||= Math.hypot(dx, dy) > 2;
    if (hasMoved) onMove(dx, dy, event);
  };
  target.setPointerCapture(press.pointerId);
  addEventListener("pointermove", follow, { signal });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => over.abort(), { signal });
}
