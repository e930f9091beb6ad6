/**
 * The mouse on the outline and the canvas. Whatever stands for a part carries its key in `data-item`, so one
 * set of handlers serves both, and a part can be dragged from one to the other.
 */

import { type MouseEvent, type PointerEvent, type ReactNode, useRef, useState } from "react";
import { showMenu } from "../commands";
import { addNamed, addNode } from "../commands/adding";
import { RENAME } from "../commands/arranging";
import type { Slot } from "../commands/connecting";
import { CONTROL, type CommandContext, type Point, perform, wholeSelection } from "../commands/context";
import { OPEN } from "../commands/navigating";
import { hasStates, type Item, isKeyed, isWithin, layerOf } from "../items";
import { placeForBehavior, placeForNode, statesOf } from "../places";
import { titleOf } from "../wording";
import { type Drop, type DropTarget, dropOfArrow, dropOfParts } from "./drops";

/** A press that moves less than this is a click. */
const SLACK = 5;
const SURFACE = ".graph-panel, .editor-outline";

type Grip = { from: Point } & (
  | { is: "parts"; items: Item[] }
  | { is: "arrow"; item: Item; slot: Slot }
  | { is: "frame" }
);

type Drag = Grip & { to: Point; drop?: Drop; over?: DOMRect };

const pointOf = ({ clientX: x, clientY: y }: MouseEvent): Point => ({ x, y });

const frameOf = ({ from, to }: Drag) =>
  new DOMRect(
    Math.min(from.x, to.x),
    Math.min(from.y, to.y),
    Math.abs(to.x - from.x),
    Math.abs(to.y - from.y),
  );

export function Gestures({ context, children }: { context: CommandContext; children: ReactNode }) {
  const { store } = context;
  const grip = useRef<Grip>(undefined);
  const [drag, setDrag] = useState<Drag>();

  function aimAt(at: Point): DropTarget | undefined {
    const element = document.elementFromPoint(at.x, at.y);
    const holder = element?.closest<HTMLElement>("[data-item]");
    const isOutside = !holder && element?.matches(".react-flow__pane");
    const item = isOutside ? store.opened : store.now.items.byKey(holder?.dataset.item ?? "");
    if (!item) return undefined;
    const { top, height } = holder?.getBoundingClientRect() ?? { top: at.y, height: 1 };
    const isBetween = Boolean(isOutside || element?.matches(".graph-box[data-open=true]"));
    return {
      item,
      at,
      share: (at.y - top) / height,
      isBetween,
      isInList: !!element?.closest(".editor-outline"),
    };
  }

  function gripAt(event: PointerEvent, target: Element): Grip | undefined {
    const from = pointOf(event);
    const dropTarget = aimAt(from);
    const slot = target.closest<HTMLElement>("[data-port]")?.dataset.port as Slot | undefined;
    if (dropTarget && slot) return { is: "arrow", from, item: dropTarget.item, slot };
    if (event.shiftKey && !dropTarget?.isInList) return { is: "frame", from };
    // The space between boxes pans the canvas.
    if (
      !dropTarget ||
      dropTarget.isBetween ||
      dropTarget.item.slot === "root" ||
      target.closest("[data-mark]")
    )
      return undefined;
    const { item } = dropTarget;
    // A selected box is also taken by a row inside it, unless it is all that is selected.
    const isOneOfMany = store.selected[1] && store.selected.some((each) => isWithin(item, each));
    return { is: "parts", from, items: isOneOfMany ? wholeSelection(context) : [item] };
  }

  function onPointerDown(event: PointerEvent) {
    const target = event.target as Element;
    grip.current = event.button === 0 && target.closest(SURFACE) ? gripAt(event, target) : undefined;
    if (grip.current) event.stopPropagation();
  }

  function dragTo(held: Grip, to: Point): Drag {
    const dropTarget = held.is === "frame" ? undefined : aimAt(to);
    if (!dropTarget || held.is === "frame") return { ...held, to };
    const drop =
      held.is === "arrow"
        ? dropOfArrow(context, held.item, held.slot, dropTarget)
        : dropOfParts(context, held.items, dropTarget);
    const surface = dropTarget.isInList ? ".editor-outline" : ".graph-panel";
    const shown =
      drop &&
      document.querySelector(`${surface} [data-item="${CSS.escape(drop.target.key)}"]:not(g, [data-mark])`);
    return { ...held, to, drop, over: shown?.getBoundingClientRect() };
  }

  function onPointerMove(event: PointerEvent) {
    const [held, to] = [grip.current, pointOf(event)];
    if (!held || !event.buttons || (!drag && Math.hypot(to.x - held.from.x, to.y - held.from.y) < SLACK))
      return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag(dragTo(held, to));
  }

  function letGo() {
    grip.current = undefined;
    setDrag(undefined);
  }

  function onPointerUp(event: PointerEvent) {
    const held = grip.current;
    const last =
      held && event.currentTarget.hasPointerCapture(event.pointerId) && dragTo(held, pointOf(event));
    letGo();
    if (!last) return;
    if (last.is === "frame") selectIn(frameOf(last));
    else last.drop?.act();
  }

  function selectIn(frame: DOMRect) {
    const found = [...document.querySelectorAll<HTMLElement>(".graph-box:not([data-mark])")].flatMap(
      (box) => {
        const { left, top, right, bottom } = box.getBoundingClientRect();
        const isInside =
          left >= frame.left && right <= frame.right && top >= frame.top && bottom <= frame.bottom;
        const isTouched =
          left < frame.right && right > frame.left && top < frame.bottom && bottom > frame.top;
        const item = store.now.items.byKey(box.dataset.item ?? "");
        return item && item !== store.opened && (box.dataset.open === "true" ? isInside : isTouched)
          ? [item]
          : [];
      },
    );
    const outermost = found.filter((item) => !found.some((other) => other !== item && isWithin(item, other)));
    store.select(outermost.map(({ address }) => address));
  }

  /** Undefined for a click on the canvas itself; null for one that is handled elsewhere. */
  function clicked({ target }: MouseEvent): Item | undefined | null {
    const element = target as Element;
    if (!element.closest(SURFACE) || element.closest(".graph-fold, button.graph-kind")) return null;
    const key = element.closest<HTMLElement>("[data-item]")?.dataset.item;
    return key
      ? (store.now.items.byKey(key) ?? null)
      : element.matches(".react-flow__pane")
        ? undefined
        : null;
  }

  /** What is on the canvas is in view already, even if it is written in a definition. */
  function choose({ address }: Item, { target }: MouseEvent) {
    if ((target as Element).closest(".graph-panel")) store.select([address]);
    else store.reveal(address);
  }

  function onClick(event: MouseEvent) {
    const item = clicked(event);
    if (item === undefined) store.select([]);
    else if (item && (event.shiftKey || event.ctrlKey || event.metaKey)) store.toggle(item);
    else if (item) choose(item, event);
  }

  function onDoubleClick(event: MouseEvent) {
    const dropTarget = clicked(event) === null ? undefined : aimAt(pointOf(event));
    if (!dropTarget || event.shiftKey) return;
    const { item, at } = dropTarget;
    if (!dropTarget.isBetween) {
      if (item.use || item.origin) perform(context, OPEN);
      else if (isKeyed(item)) perform(context, RENAME);
      else context.inspect(CONTROL);
      return;
    }
    const behaviors = placeForBehavior(store.now.items, item);
    const nodes = placeForNode(store.now.items, item, context.vocabulary);
    if (hasStates(layerOf(item))) addNamed(context, "state", statesOf(item), {}, { at });
    else if (behaviors) addNamed(context, "behavior", behaviors, {}, { at });
    else if (nodes) addNode(context, nodes, false, at);
  }

  function onContextMenu(event: MouseEvent) {
    const item = clicked(event);
    if (item === null) return;
    event.preventDefault();
    if (!item) store.select([]);
    else if (!store.selected.includes(item)) choose(item, event);
    showMenu(context, pointOf(event));
  }

  return (
    <div
      className="workspace"
      data-dragging={drag?.is}
      onPointerDownCapture={onPointerDown}
      onMouseDownCapture={(event) => grip.current && event.stopPropagation()}
      onKeyDownCapture={({ key }) => key === "Escape" && letGo()}
      onPointerCancel={letGo}
      {...{ onPointerMove, onPointerUp, onClick, onDoubleClick, onContextMenu }}
    >
      {children}
      {drag && <DragPreview drag={drag} />}
    </div>
  );
}

/** Shows what is being dragged, and where it would go. */
function DragPreview({ drag }: { drag: Drag }) {
  const { from, to, drop } = drag;
  const area = drag.is === "frame" ? frameOf(drag) : drag.over;
  const carried = drag.is === "parts" ? drag.items.map(titleOf).join(", ") : "";
  const isMixed = drag.is === "parts" && new Set(drag.items.map(({ kind }) => kind)).size > 1;
  return (
    <div className="editor-drag-preview">
      {drag.is === "arrow" && (
        <svg aria-hidden="true">
          <line x1={from.x} y1={from.y} x2={to.x} y2={to.y} />
        </svg>
      )}
      {area && (
        <div
          data-side={drop?.side ?? "into"}
          style={{ left: area.x, top: area.y, width: area.width, height: area.height }}
        />
      )}
      {(carried || drop) && (
        <p style={{ left: to.x + 14, top: to.y + 12 }}>
          {carried} <b>{drop?.says ?? (isMixed && "Only parts of one kind move together")}</b>
        </p>
      )}
    </div>
  );
}
