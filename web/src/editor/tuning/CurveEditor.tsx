/** A consideration's curve: presets, sliders for a formula, and keys to drag. */

import { useId, useRef, useState } from "react";
import { useQuery } from "../../useQuery";
import { type Address, type Data, type Edit, startsWith, valueAt } from "../api";
import { filledIn } from "../forms/uses";
import { isMapping } from "../items";
import { getPlots, type Plot } from "./api";
import { Axis } from "./axis";
import { Slider } from "./Controls";
import { CurvePlot, pathOf } from "./CurvePlot";
import { type Consideration, considerationAt } from "./consideration";
import {
  DEFAULTS,
  FORMULAS,
  KEYED,
  type Key,
  keysOf,
  kindOf,
  type Parameter,
  PRESETS,
  parametersOf,
  rounded,
  traced,
  withParameters,
  written,
} from "./curve";
import { KeyFields, KeyHandles, onKeyDown, withKeyAt } from "./Keys";
import type { TuningProps } from "./props";
import "./curve.css";

const STRAIGHT: [number, number][] = [
  [0, 0],
  [1, 1],
];

export function CurveEditor({ address, ...props }: TuningProps) {
  return address && <Editor key={JSON.stringify(address)} {...props} address={address} />;
}

function Editor({ view, address, edit }: TuningProps & { address: Address }) {
  const consideration = considerationAt(view, address);
  const source = consideration.curve;
  const shared = source && !startsWith(source.address, address) ? source.address : undefined;
  const own = (curve: Data) => settingOf(valueAt(view.whole ?? view.data, address) ?? null, address, curve);
  const { parameters: declared, ...body } = isMapping(source?.value) ? source.value : {};
  const { curve, change, endGesture } = useCurve(
    declared ? body : source?.value,
    (next) => {
      const value = declared
        ? { parameters: declared, ...(isMapping(next) ? next : { [`${next}`]: null }) }
        : next;
      return source ? { do: "set", at: source.address, value } : own(value);
    },
    edit,
  );
  const [selected, select] = useState(0);
  const svg = useRef<SVGSVGElement>(null);
  const [kind, keys, parameters] = [kindOf(curve), keysOf(curve), parametersOf(curve)];
  const filled = source ? filledIn({ ...source, value: curve }) : curve;
  const { axis, range, hasUnits } = useAxis(consideration, kind === "value_keys" ? keysOf(filled) : null);
  const plotted = keys ? written(keys, kind) : filled;
  const answer = useQuery("curve", JSON.stringify([plotted, range]), (signal) =>
    getPlots([plotted], signal, axis.hasValueKeys ? { min: axis.low, max: axis.high } : undefined),
  );
  const plot = answer.data?.[0];
  const isPlotOld = answer.isOld ?? true;
  const sliders = Object.hasOwn(FORMULAS, kind) ? FORMULAS[kind] : undefined;
  const shifts = { ...DEFAULTS, ...parameters };
  const canShift = sliders && plot?.points && [shifts.x_shift, shifts.y_shift].every(Number.isFinite);

  const replace = (next: Data) => {
    // Any other curve is stretched over the range, which must then be the one that the keys had.
    const ends = (axis.hasValueKeys && kindOf(next) !== kind ? consideration.rangeAt : []).flatMap(
      (end, at): Edit[] =>
        range[at] === consideration.range[at] ? [] : [{ do: "set", at: end, value: range[at] ?? null }],
    );
    endGesture();
    change(next, ends);
    endGesture();
  };
  const asKind = (next: string): Data => {
    if (!KEYED.includes(next)) return next;
    const other = new Axis(axis.low, axis.high, next === "value_keys");
    if (keys) return written(axis.converted(keys, other), next);
    const tracing = traced(plot?.points ?? STRAIGHT);
    return written(new Axis(axis.low, axis.high, false).converted(tracing, other), next);
  };
  const shifted = (dx: number, dy: number) =>
    withParameters(kind, {
      ...parameters,
      x_shift: rounded(shifts.x_shift + dx),
      y_shift: rounded(shifts.y_shift + dy),
    });
  const ofKeys = keys && {
    axis,
    keys,
    slopes: plot?.slopes ?? [],
    selected: Math.min(selected, keys.length - 1),
    select,
    onChange: (next: typeof keys) => change(written(next, kind)),
  };
  const kinds = [
    ...Object.keys(FORMULAS),
    "keys",
    ...(hasUnits && axis.width > 0 ? ["value_keys"] : []),
    kind,
  ];

  return (
    <fieldset
      className="curve-editor"
      aria-label="Curve"
      aria-busy={isPlotOld}
      tabIndex={-1}
      onKeyDown={(event) => ofKeys && onKeyDown(event, ofKeys)}
      onPointerUp={endGesture}
      onBlur={endGesture}
    >
      {shared && (
        <p className="faint">
          This is from {shared[1]}, and changes wherever that is used.{" "}
          <button type="button" className="link" onClick={() => edit([own(filled)])}>
            Change it here alone
          </button>
        </p>
      )}
      <Presets current={curve} onChoose={replace} />
      <CurvePlot
        ref={svg}
        plot={plot}
        problem={answer.error}
        range={range}
        isEven={hasUnits}
        onShift={canShift ? (dx, dy) => change(shifted(dx, dy)) : undefined}
        onAdd={
          keys
            ? (x, y) => {
                const [next, index] = withKeyAt(axis, keys, x, y);
                replace(written(next, kind));
                select(index);
              }
            : undefined
        }
      >
        {(frame) => ofKeys && <KeyHandles {...ofKeys} frame={frame} />}
      </CurvePlot>
      <label className="value-control">
        <span>Shape</span>
        <select aria-label="Shape" value={kind} onChange={(event) => replace(asKind(event.target.value))}>
          {[...new Set(kinds)].map((word) => (
            // Keys trace the plot, which must be that of this curve.
            <option key={word} disabled={isPlotOld && !keys && KEYED.includes(word)}>
              {word}
            </option>
          ))}
        </select>
      </label>
      {ofKeys && ofKeys.selected >= 0 && <KeyFields {...ofKeys} focus={() => svg.current?.focus()} />}
      {(Object.keys(DEFAULTS) as Parameter[]).map((word) => {
        const [value, range] = [parameters[word] ?? DEFAULTS[word], sliders?.[word]];
        const set = (next: Data) => change(withParameters(kind, { ...parameters, [word]: next }));
        if (!range) return null;
        if (typeof value === "number")
          return <Slider key={word} name={word} {...{ value, range }} step={0.01} onChange={set} />;
        return (
          <p key={word} className="value-control">
            <span>{word}</span>
            <code className="clip">{JSON.stringify(value)}</code>
            <button type="button" className="link" onClick={() => set(DEFAULTS[word])}>
              Reset
            </button>
          </p>
        );
      })}
    </fieldset>
  );
}

/** Shows each change at once, while its edit is on the way. Those of one gesture are one step of undo. */
function useCurve(stored: Data | undefined, write: (curve: Data) => Edit, edit: TuningProps["edit"]) {
  const [ahead, setAhead] = useState<{ curve: Data } | null>(null);
  const [id, gesture] = [useId(), useRef(0)];
  function change(curve: Data, more: Edit[] = []) {
    const own = { curve };
    setAhead(own);
    edit([write(curve), ...more], { merge: `${id}${gesture.current}` }).finally(() =>
      setAhead((latest) => (latest === own ? null : latest)),
    );
  }
  const curve = ahead?.curve ?? stored ?? "linear";
  return { curve, change, endGesture: () => void gesture.current++ };
}

/** A consideration that is written as its value alone is spelled out, to make room for the curve. */
function settingOf(consideration: Data, address: Address, curve: Data): Edit {
  if (isMapping(consideration)) return { do: "set", at: [...address, "curve"], value: curve };
  const value = Array.isArray(consideration) ? (consideration[0] ?? 0) : consideration;
  return { do: "set", at: address, value: { value, curve } };
}

/** Without `hasUnits`, only the game knows the values along it, so keys are shown as shares. */
function useAxis({ range, isNormalized }: Consideration, valueKeys: Key[] | null) {
  // It holds every key, and does not shrink under one that is being dragged inward.
  const [reach, setReach] = useState([Infinity, -Infinity]);
  const [low, high] = range;
  const hasUnits = typeof low === "number" && typeof high === "number" && low !== high && !isNormalized;
  if (!valueKeys?.length)
    return { axis: hasUnits ? new Axis(low, high, false) : new Axis(0, 1, false), range, hasUnits };
  const xs = [...valueKeys.map(({ x }) => x), ...reach.filter(Number.isFinite)];
  if (Math.min(...xs) !== reach[0] || Math.max(...xs) !== reach[1])
    setReach([Math.min(...xs), Math.max(...xs)]);
  const ends = [...xs, ...(hasUnits ? [low, high] : [0, 1])];
  const axis = new Axis(Math.min(...ends), Math.max(...ends), true);
  return { axis, range: [axis.low, axis.high] as [Data, Data], hasUnits: true };
}

let presetPlots: Plot[] | undefined;

function Presets({ current, onChoose }: { current: Data; onChoose(curve: Data): void }) {
  const curves = PRESETS.map(([, curve]) => curve);
  const { data = presetPlots } = useQuery(presetPlots ? null : "presets", "", (signal) =>
    getPlots(curves, signal),
  );
  presetPlots = data;
  return (
    <div className="curve-presets">
      {PRESETS.map(([name, curve], index) => (
        <button
          key={name}
          type="button"
          className="icon-button"
          title={name}
          aria-label={name}
          aria-pressed={JSON.stringify(curve) === JSON.stringify(current)}
          onClick={() => onChoose(curve)}
        >
          <svg viewBox="-2 -2 20 18" aria-hidden="true">
            <path d={pathOf(data?.[index]?.points ?? [], (x, y) => [x * 16, 14 - y * 14])} />
          </svg>
        </button>
      ))}
    </div>
  );
}
