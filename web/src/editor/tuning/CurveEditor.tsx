/** A consideration's curve: presets, sliders for a formula, and keys to drag. */

import { useId, useRef, useState } from "react";
import { useQuery } from "../../useQuery";
import { type Address, type Data, type Edit, type View, valueAt } from "../api";
import { isMapping } from "../items";
import { getPlots, type Plot } from "./api";
import { Slider } from "./Controls";
import { CurvePlot, pathOf } from "./CurvePlot";
import {
  DEFAULTS,
  FORMULAS,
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
import { KeyFields, KeyHandles, withKeyAt } from "./Keys";
import type { TuningProps } from "./props";
import "./curve.css";

export function CurveEditor({ address, ...props }: TuningProps) {
  return address && <Editor key={JSON.stringify(address)} {...props} address={address} />;
}

function Editor({ view, address, edit }: TuningProps & { address: Address }) {
  const consideration = valueAt(view.whole ?? view.data, address) ?? null;
  const shared = sharedCurveOf(view, consideration);
  const { curve, change, endGesture } = useCurve(
    shared ? valueAt(view.whole ?? view.data, shared) : valueAt(consideration, ["curve"]),
    (value) => (shared ? { do: "set", at: shared, value } : settingOf(consideration, address, value)),
    edit,
  );
  const [selected, select] = useState(0);
  const [kind, keys, parameters] = [kindOf(curve), keysOf(curve), parametersOf(curve)];
  const plotted = keys ? written(keys) : curve;
  const answer = useQuery("curve", JSON.stringify(plotted), (signal) => getPlots([plotted], signal));
  const plot = answer.data?.[0];
  const sliders = Object.hasOwn(FORMULAS, kind) ? FORMULAS[kind] : undefined;
  const shifts = { ...DEFAULTS, ...parameters };

  const replace = (next: Data) => {
    endGesture();
    change(next);
    endGesture();
  };
  const asKind = (next: string): Data => {
    if (next !== "keys") return next;
    return written(
      traced(
        plot?.points ?? [
          [0, 0],
          [1, 1],
        ],
      ),
    );
  };
  const shifted = (dx: number, dy: number) =>
    withParameters(kind, {
      ...parameters,
      x_shift: rounded(shifts.x_shift + dx),
      y_shift: rounded(shifts.y_shift + dy),
    });
  const ofKeys = keys && {
    keys,
    slopes: plot?.slopes ?? [],
    selected: Math.min(selected, keys.length - 1),
    select,
    onChange: (next: typeof keys) => change(written(next)),
  };

  return (
    <fieldset className="curve-editor" aria-label="Curve" onPointerUp={endGesture} onBlur={endGesture}>
      {shared && <p className="faint">This is {shared[1]}, and changes wherever that is used.</p>}
      <Presets current={curve} onChoose={replace} />
      <CurvePlot
        plot={plot}
        problem={answer.error}
        range={rangeOf(view, consideration)}
        onShift={sliders && plot?.points ? (dx, dy) => change(shifted(dx, dy)) : undefined}
        onAdd={
          keys
            ? (x, y) => {
                const [next, index] = withKeyAt(keys, x, y);
                replace(written(next));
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
          {[...new Set([...Object.keys(FORMULAS), "keys", kind])].map((word) => (
            <option key={word}>{word}</option>
          ))}
        </select>
      </label>
      {ofKeys && ofKeys.selected >= 0 && <KeyFields {...ofKeys} />}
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
  function change(curve: Data) {
    const own = { curve };
    setAhead(own);
    edit([write(curve)], { merge: `${id}${gesture.current}` }).finally(() =>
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

/** Where in `define` the curve is written, if it is used from there with no arguments. */
function sharedCurveOf(view: View, consideration: Data): Address | null {
  const name = valueAt(consideration, ["curve", "use"]);
  const isDefined =
    typeof name === "string" && valueAt(view.whole ?? view.data, ["define", name]) !== undefined;
  return isDefined ? ["define", name] : null;
}

/** What the two ends of the plot stand for. */
function rangeOf(view: View, consideration: Data): [Data, Data] {
  const value = isMapping(consideration) ? consideration.value : consideration;
  const end = (word: string) =>
    valueAt(consideration, [word]) ?? valueAt(view.whole ?? view.data, ["inputs", `${value}`, word]);
  return [end("min") ?? 0, end("max") ?? 1];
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
