/** The world's picture: drag to pan, turn the wheel to zoom, click an agent to select it. */

import { type PointerEvent, useEffect, useMemo, useRef, useState } from "react";
import type { PositionQuery, World } from "../api";

import { freshPen, useWheel } from "../ui/canvas";
import { useSize } from "../ui/useSize";
import { brief, several } from "../words";
import {
  type Bounds,
  type Camera,
  type Flat,
  fitted,
  fromScreen,
  PLANES,
  type Plane,
  zoomed,
} from "./camera";
import { placeSpots } from "./candidates";
import { paintWorld, placeOf } from "./paint";

/** In pixels: how near a click must be to an agent, the pointer to a candidate, and how far a press must move to be a drag. */
const REACH = 14;
const SPOT_REACH = 6;
const DRAG = 4;

interface Props {
  world: World;
  query: PositionQuery | null;
  plane: Plane;
  bounds: Bounds;
  /** Null to fit the bounds. */
  camera: Camera | null;
  /** A place to keep in the middle. */
  center: Flat | undefined;
  current: number | null;
  onZoom(camera: Camera): void;
  onPan(camera: Camera): void;
  onPick(agent: number): void;
}

export function WorldCanvas({
  world,
  query,
  plane,
  bounds,
  center,
  current,
  onZoom,
  onPan,
  onPick,
  ...props
}: Props) {
  const box = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const press = useRef<{ at: Flat; center: Flat; isDrag: boolean }>(null);
  const [pointer, setPointer] = useState<Flat | null>(null);
  const size = useSize(box);
  const camera = { ...(props.camera ?? fitted(bounds, size)), ...(center && { center }) };
  const {
    zoom,
    center: [x, y],
  } = camera;
  const view = useMemo(
    () => ({ camera: { zoom, center: [x, y] as Flat }, size, plane }),
    [zoom, x, y, size, plane],
  );
  const spots = useMemo(() => placeSpots(query, (point) => placeOf(view, point)), [query, view]);
  const agentAt = (at: Flat) =>
    nearest(world.agents, ({ position }) => placeOf(view, position), at, REACH)?.id;
  const hoveredSpot = pointer ? nearest(spots, ({ at }) => at, pointer, SPOT_REACH) : undefined;
  const hovered = pointer && !hoveredSpot ? agentAt(pointer) : undefined;
  useEffect(() => {
    const pen = freshPen(canvas.current, view.size);
    if (pen) paintWorld(pen, { ...view, world, current, hovered, spots, hoveredSpot });
  }, [view, world, current, hovered, spots, hoveredSpot]);

  useWheel(box, (event) => {
    onZoom(
      zoomed(
        camera,
        Math.exp(-event.deltaY * 0.002),
        fromScreen(camera, size, [event.offsetX, event.offsetY]),
      ),
    );
  });

  function onPointerDown(event: PointerEvent) {
    event.currentTarget.setPointerCapture(event.pointerId);
    press.current = { at: placeIn(event), center: camera.center, isDrag: false };
  }

  function onPointerMove(event: PointerEvent) {
    const at = placeIn(event);
    const start = press.current;
    setPointer(at);
    if (!start || !event.buttons) return;
    const [dx, dy] = [at[0] - start.at[0], at[1] - start.at[1]];
    start.isDrag ||= Math.hypot(dx, dy) > DRAG;

    if (start.isDrag) onPan({ zoom, center: [start.center[0] - dx / zoom, start.center[1] - dy / zoom] });
  }

  function onPointerUp(event: PointerEvent) {
    const agent = press.current?.isDrag === false ? agentAt(placeIn(event)) : undefined;
    if (agent !== undefined) onPick(agent);
    press.current = null;
  }

  const place = pointer && fromScreen(camera, size, pointer);
  return (
    <div className="world" ref={box}>
      <canvas
        ref={canvas}
        role="img"
        aria-label={`${several(world.agents.length, "agent")} and ${several(world.shapes.length, "shape")}, from above`}
        style={{ cursor: hovered === undefined ? "grab" : "pointer" }}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerUp={onPointerUp}
        onPointerLeave={() => setPointer(null)}
      />
      {place && (
        <span className="world-place mono faint">{brief([place[0], place[1] * PLANES[plane][1]])}</span>
      )}
    </div>
  );
}

function placeIn({ nativeEvent }: PointerEvent): Flat {
  return [nativeEvent.offsetX, nativeEvent.offsetY];
}

function nearest<Thing>(things: Thing[], place: (thing: Thing) => Flat, [x, y]: Flat, reach: number) {
  let best: { thing?: Thing; distance: number } = { distance: reach };
  for (const thing of things) {
    const at = place(thing);
    const distance = Math.hypot(at[0] - x, at[1] - y);
    if (distance < best.distance) best = { thing, distance };
  }
  return best.thing;
}
