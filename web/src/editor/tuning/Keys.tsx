/** The keys of a curve: their handles in the plot, and the fields of the selected one. */

import type { KeyboardEvent } from "react";
import { clamp, roundStep } from "../../numbers";
import { IconButton } from "../../ui/Icon";
import type { Axis } from "./axis";
import { NumberBox } from "./Controls";
import type { Frame } from "./CurvePlot";
import { type Key, MODES, rounded } from "./curve";
import { drag } from "./drag";

const GRAIN = 0.01;
const HANDLE = 30;
const SIDES = ["arrive", "leave"] as const;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

interface Props {
  axis: Axis;
  keys: Key[];
  slopes: [number, number][];
  selected: number;
  select(index: number): void;
  onChange(keys: Key[]): void;
}

const brief = (slope: number) => Number(slope.toPrecision(3));

const changed = (keys: Key[], index: number, changes: Partial<Key>) =>
  keys.map((key, at) => (at === index ? { ...key, ...changes } : key));

const without = (keys: Key[], index: number) => (keys[1] ? keys.filter((_, at) => at !== index) : keys);

/** A key stays between its neighbors. It may meet one, to make a step, but three may not share an x. */
function allowedX(axis: Axis, keys: Key[], index: number, x: number): number {
  const limit = (side: number, end: number) => {
    const [next, beyond] = [keys[index + side]?.x, keys[index + 2 * side]?.x];
    if (next === undefined) return axis.hasValueKeys ? side * Infinity : end;
    return next === beyond ? axis.near(axis.share(next) - side * stepOf(axis)) : next;
  };
  return clamp(x, limit(-1, 0), limit(1, 1));
}

const stepOf = ({ grain, width }: Axis) => grain / Math.abs(width);

/** By shares of the plot. */
function moved(axis: Axis, keys: Key[], index: number, dx: number, dy: number): Key[] {
  const { x, y } = keys[index] as Key;
  return changed(keys, index, {
    x: dx ? allowedX(axis, keys, index, axis.near(clamp(axis.share(x) + dx, 0, 1))) : x,
    y: dy ? clamp(rounded(y + dy), Math.min(0, y), Math.max(1, y)) : y,
  });
}

/** Returns the keys and the index of the one at a share of the axis, which is new unless one was there. */
export function withKeyAt(axis: Axis, keys: Key[], share: number, y: number): [Key[], number] {
  const x = axis.hasValueKeys ? axis.near(share) : clamp(axis.near(share), 0, 1);
  const index = keys.filter((key) => key.x < x).length;
  if (keys[index]?.x === x) return [keys, index];
  const added = { x, y: rounded(y), mode: keys[Math.max(0, index - 1)]?.mode };
  return [[...keys.slice(0, index), added, ...keys.slice(index)], index];
}

/** Only a cubic segment has tangents at its ends. */
const sidesOf = (keys: Key[], index: number) =>
  SIDES.filter((_, side) => keys[index + side - 1]?.mode === "cubic" && keys[index + side]);

/** The keyboard acts on the selected key from anywhere in the curve's editor but its fields. */
export function onKeyDown(event: KeyboardEvent, { axis, keys, selected, onChange }: Props) {
  if ((event.target as Element).matches("input, select") || event.altKey || !keys[selected]) return;
  const [arrow, by] = [ARROWS[event.key], event.shiftKey ? 10 : 1];
  if (arrow) onChange(moved(axis, keys, selected, arrow[0] * by * stepOf(axis), arrow[1] * by * GRAIN));
  else if (event.key === "Delete" || event.key === "Backspace") onChange(without(keys, selected));
  else return;
  event.preventDefault();
  event.stopPropagation();
}

/** If the keyboard fell to the page when a key goes, the next Delete would remove the consideration. */
const handOverFocus = (handle: SVGCircleElement | null) => () => {
  if (handle === document.activeElement) handle?.ownerSVGElement?.focus();
};

export function KeyHandles({
  axis,
  keys,
  slopes,
  selected,
  select,
  onChange,
  frame,
}: Props & { frame: Frame }) {
  const aspect = (axis.span * frame.height) / frame.width;

  function tangent(key: Key, side: (typeof SIDES)[number]) {
    const slope = key[side] ?? slopes[selected]?.[SIDES.indexOf(side)] ?? 0;
    const direction = side === "leave" ? 1 : -1;
    const across = (direction * HANDLE) / Math.hypot(1, slope * aspect);
    const [[x, y], down] = [frame.place(axis.share(key.x), clamp(key.y, 0, 1)), -across * slope * aspect];
    const turn = (dx: number, dy: number, { altKey }: PointerEvent) => {
      const next = brief(-(down + dy) / (direction * Math.max(2, direction * (across + dx))) / aspect);
      const isBroken = altKey || (sidesOf(keys, selected).length === 2 && key.arrive !== key.leave);
      const sides = isBroken ? [side] : sidesOf(keys, selected);
      onChange(changed(keys, selected, Object.fromEntries(sides.map((each) => [each, next]))));
    };
    return (
      <g key={side} className="curve-tangent" data-automatic={key[side] === undefined}>
        <path d={`M${x},${y}l${across},${down}`} />
        <rect
          x={x + across - 3.5}
          y={y + down - 3.5}
          width={7}
          height={7}
          data-side={side}
          onPointerDown={(press) => drag(press, turn)}
        >
          <title>Drag to turn the tangent. With Alt, this side alone.</title>
        </rect>
      </g>
    );
  }

  return (
    <>
      {sidesOf(keys, selected).map((side) => tangent(keys[selected] as Key, side))}
      {keys.map((key, index) => (
        <circle
          // biome-ignore lint/suspicious/noArrayIndexKey: a key has no name, and keeps its place while it is dragged
          key={index}
          ref={handOverFocus}
          className="curve-key"
          cx={frame.place(axis.share(key.x), 0)[0]}
          cy={frame.place(0, clamp(key.y, 0, 1))[1]}
          r={4.5}
          role="slider"
          tabIndex={0}
          aria-label={`Key ${index + 1}`}
          aria-valuenow={key.y}
          aria-valuetext={`${axis.value(key.x)}, ${key.y}`}
          data-selected={index === selected}
          onFocus={() => select(index)}
          onDoubleClick={(event) => event.stopPropagation()}
          onPointerDown={(press) =>
            drag(press, (dx, dy, { shiftKey }) => {
              const isSideways = Math.abs(dx) > Math.abs(dy);
              const [x, y] = shiftKey ? (isSideways ? [dx, 0] : [0, dy]) : [dx, dy];
              onChange(moved(axis, keys, index, x / frame.width, -y / frame.height));
            })
          }
        />
      ))}
    </>
  );
}

export function KeyFields({
  axis,
  keys,
  slopes,
  selected,
  select,
  onChange,
  focus,
}: Props & { focus(): void }) {
  const key = keys[selected] as Key;
  const set = (changes: Partial<Key>) => onChange(changed(keys, selected, changes));
  const sides = sidesOf(keys, selected);
  const neighbor = keys[selected + 1] ??
    keys[selected - 1] ?? { x: axis.near(axis.share(key.x) < 0.5 ? 1 : 0), y: key.y };
  // A slope is in score for one unit of the axis.
  const perUnit = axis.span / axis.width;
  const add = () => {
    const [next, index] = withKeyAt(
      axis,
      keys,
      axis.share((key.x + neighbor.x) / 2),
      (key.y + neighbor.y) / 2,
    );
    onChange(next);
    select(index);
    focus();
  };
  return (
    <>
      <div className="value-control">
        <span>Key {selected + 1}</span>
        <NumberBox
          label="x"
          value={axis.value(key.x)}
          step={axis.grain}
          onChange={(value) => set({ x: allowedX(axis, keys, selected, axis.x(value)) })}
        />
        <NumberBox label="y" value={key.y} step={GRAIN} onChange={(y) => set({ y })} />
        <span className="grow" />
        <IconButton icon="plus" label="Add a key" shortcut="or double-click the plot" onClick={add} />
        <IconButton
          icon="minus"
          label="Remove the key"
          shortcut="Delete"
          disabled={!keys[1]}
          onClick={() => {
            onChange(without(keys, selected));
            focus();
          }}
        />
      </div>
      <div className="value-control">
        <span title="How the curve goes on to the next key">Mode</span>
        <select
          aria-label="Mode"
          value={key.mode ?? "linear"}
          onChange={({ target }) => set({ mode: target.value === "linear" ? undefined : target.value })}
        >
          {MODES.map((mode) => (
            <option key={mode}>{mode}</option>
          ))}
        </select>
        <button
          type="button"
          className="button"
          title="Make every segment cubic"
          onClick={() => onChange(keys.map((each, at) => (keys[at + 1] ? { ...each, mode: "cubic" } : each)))}
        >
          Smooth all
        </button>
      </div>
      {sides.length > 0 && (
        <div className="value-control">
          <span>Tangents</span>
          {sides.map((side) => (
            <NumberBox
              key={side}
              label={side}
              value={(key[side] ?? brief(slopes[selected]?.[SIDES.indexOf(side)] ?? 0)) * perUnit}
              step={roundStep(0.1 / Math.abs(axis.width))}
              onChange={(slope) => set({ [side]: Number((slope / perUnit).toPrecision(12)) })}
            />
          ))}
          <button
            type="button"
            className="button"
            disabled={sides.every((side) => key[side] === undefined)}
            onClick={() => {
              set({ arrive: undefined, leave: undefined });
              focus();
            }}
          >
            Auto
          </button>
        </div>
      )}
    </>
  );
}
