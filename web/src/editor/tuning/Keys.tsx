/** The keys of a curve: their handles in the plot, and the fields of the selected one. */

import type { KeyboardEvent } from "react";
import { clamp } from "../../numbers";
import { IconButton } from "../../ui/Icon";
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
  keys: Key[];
  slopes: [number, number][];
  selected: number;
  select(index: number): void;
  onChange(keys: Key[]): void;
}

const changed = (keys: Key[], index: number, changes: Partial<Key>) =>
  keys.map((key, at) => (at === index ? { ...key, ...changes } : key));

const without = (keys: Key[], index: number) => (keys[1] ? keys.filter((_, at) => at !== index) : keys);

/** A key stays between its neighbors. It may meet one, to make a step, but three may not share an x. */
function allowedX(keys: Key[], index: number, x: number): number {
  const limit = (side: number, end: number) => {
    const [next, beyond] = [keys[index + side]?.x, keys[index + 2 * side]?.x];
    return next === undefined ? end : next === beyond ? rounded(next - side * GRAIN, 6) : next;
  };
  return clamp(x, limit(-1, 0), limit(1, 1));
}

function moved(keys: Key[], index: number, dx: number, dy: number): Key[] {
  const { x, y } = keys[index] as Key;
  return changed(keys, index, {
    x: dx ? allowedX(keys, index, rounded(x + dx)) : x,
    y: dy ? clamp(rounded(y + dy), Math.min(0, y), Math.max(1, y)) : y,
  });
}

/** Returns the keys and the index of the one at `x`, which is new unless one was there. */
export function withKeyAt(keys: Key[], x: number, y: number): [Key[], number] {
  const index = keys.filter((key) => key.x < rounded(x)).length;
  if (keys[index]?.x === rounded(x)) return [keys, index];
  const added = { x: rounded(x), y: rounded(y), mode: keys[Math.max(0, index - 1)]?.mode };
  return [[...keys.slice(0, index), added, ...keys.slice(index)], index];
}

/** Only a cubic segment has tangents at its ends. */
const sidesOf = (keys: Key[], index: number) =>
  SIDES.filter((_, side) => keys[index + side - 1]?.mode === "cubic" && keys[index + side]);

export function KeyHandles({ keys, slopes, selected, select, onChange, frame }: Props & { frame: Frame }) {
  const aspect = frame.height / frame.width;

  function onKeyDown(event: KeyboardEvent, index: number) {
    const [arrow, by] = [ARROWS[event.key], event.shiftKey ? 10 * GRAIN : GRAIN];
    if (arrow) onChange(moved(keys, index, arrow[0] * by, arrow[1] * by));
    else if (event.key === "Delete" || event.key === "Backspace") onChange(without(keys, index));
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  function tangent(key: Key, side: (typeof SIDES)[number]) {
    const slope = key[side] ?? slopes[selected]?.[SIDES.indexOf(side)] ?? 0;
    const direction = side === "leave" ? 1 : -1;
    const across = (direction * HANDLE) / Math.hypot(1, slope * aspect);
    const [[x, y], down] = [frame.place(key.x, clamp(key.y, 0, 1)), -across * slope * aspect];
    const turn = (dx: number, dy: number, { altKey }: PointerEvent) => {
      const next = rounded(-(down + dy) / (direction * Math.max(2, direction * (across + dx))) / aspect);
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
          className="curve-key"
          cx={frame.place(key.x, 0)[0]}
          cy={frame.place(0, clamp(key.y, 0, 1))[1]}
          r={4.5}
          role="slider"
          tabIndex={0}
          aria-label={`Key ${index + 1}`}
          aria-valuenow={key.y}
          aria-valuetext={`${key.x}, ${key.y}`}
          data-selected={index === selected}
          onFocus={() => select(index)}
          onKeyDown={(event) => onKeyDown(event, index)}
          onDoubleClick={(event) => event.stopPropagation()}
          onPointerDown={(press) =>
            drag(press, (dx, dy, { shiftKey }) => {
              const isSideways = Math.abs(dx) > Math.abs(dy);
              const [x, y] = shiftKey ? (isSideways ? [dx, 0] : [0, dy]) : [dx, dy];
              onChange(moved(keys, index, x / frame.width, -y / frame.height));
            })
          }
        />
      ))}
    </>
  );
}

export function KeyFields({ keys, slopes, selected, select, onChange }: Props) {
  const key = keys[selected] as Key;
  const set = (changes: Partial<Key>) => onChange(changed(keys, selected, changes));
  const sides = sidesOf(keys, selected);
  const neighbor = keys[selected + 1] ?? keys[selected - 1] ?? { x: key.x < 0.5 ? 1 : 0, y: key.y };
  const add = () => {
    const [next, index] = withKeyAt(keys, (key.x + neighbor.x) / 2, (key.y + neighbor.y) / 2);
    onChange(next);
    select(index);
  };
  return (
    <>
      <div className="value-control">
        <span>Key {selected + 1}</span>
        <NumberBox
          label="x"
          value={key.x}
          step={GRAIN}
          onChange={(x) => set({ x: allowedX(keys, selected, x) })}
        />
        <NumberBox label="y" value={key.y} step={GRAIN} onChange={(y) => set({ y })} />
        <span className="grow" />
        <IconButton icon="plus" label="Add a key" shortcut="or double-click the plot" onClick={add} />
        <IconButton
          icon="minus"
          label="Remove the key"
          shortcut="Delete"
          disabled={!keys[1]}
          onClick={() => onChange(without(keys, selected))}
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
              value={key[side] ?? rounded(slopes[selected]?.[SIDES.indexOf(side)] ?? 0)}
              step={0.1}
              onChange={(slope) => set({ [side]: slope })}
            />
          ))}
          <button
            type="button"
            className="button"
            disabled={sides.every((side) => key[side] === undefined)}
            onClick={() => set({ arrive: undefined, leave: undefined })}
          >
            Auto
          </button>
        </div>
      )}
    </>
  );
}
