/** Controls for the values that the user sets in the game's place. */

import { use, useState } from "react";
import { flushSync } from "react-dom";
import type { Value } from "../../api";
import { roundStep } from "../../numbers";
import { FormContext } from "../forms/context";
import { useUnapplied } from "../forms/unapplied";
import type { ValueControl } from "./api";
import "./tuning.css";

interface NumberProps {
  value: number;
  step: number;
  onChange(value: number): void;
}

/** A typed number applies on Enter or on leaving the field, since 0 is on the way to 0.5. A step applies at once. */
export function NumberBox({ label, value, step, onChange }: NumberProps & { label: string }) {
  const [typed, setTyped] = useState<string | null>(null);
  const isInAsset = use(FormContext) !== null;
  useUnapplied(isInAsset && typed !== null);
  const enter = (text = typed) => {
    if (text && Number.isFinite(Number(text))) onChange(Number(text));
    setTyped(null);
  };
  return (
    <input
      type="number"
      className="number-box"
      aria-label={label}
      title={label}
      step={step}
      value={typed ?? Number(value.toPrecision(6))}
      onBlur={() => enter()}
      onKeyDown={({ key }) => {
        if (key === "Enter") enter();
        if (key === "Escape") flushSync(() => setTyped(null));
      }}
      onChange={({ target, nativeEvent }) =>
        ((nativeEvent as InputEvent).inputType ? setTyped : enter)(target.value)
      }
    />
  );
}

export function Slider({
  name,
  range,
  ...number
}: NumberProps & { name: string; range: readonly [number, number] }) {
  return (
    <div className="value-control">
      <span title={name}>{name}</span>
      <input
        type="range"
        aria-label={name}
        min={range[0]}
        max={range[1]}
        step={number.step}
        value={number.value}
        onChange={({ target }) => number.onChange(target.valueAsNumber)}
      />
      <NumberBox label={`${name} as a number`} {...number} />
    </div>
  );
}

/** JSON, or else the text itself. */
export function parsed(text: string): Value {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function TextBox({ control, onChange }: { control: ValueControl; onChange(value: Value): void }) {
  const [typed, setTyped] = useState<string | null>(null);
  const isText = control.type === "str";
  const enter = () => {
    if (typed !== null) onChange(isText ? typed : parsed(typed));
    setTyped(null);
  };
  return (
    <input
      className="mono"
      aria-label={control.name}
      spellCheck={false}
      value={typed ?? (isText ? `${control.value ?? ""}` : JSON.stringify(control.value))}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={enter}
      onKeyDown={({ key }) => key === "Enter" && enter()}
    />
  );
}

export const stepOf = (control: ValueControl) =>
  control.type === "int" ? 1 : roundStep((control.max - control.min || 1) / 600);

function ControlRow({ control, onChange }: { control: ValueControl; onChange(value: Value): void }) {
  const { name, type, value, values } = control;
  if (typeof value === "number" && (type === "float" || type === "int") && !values.length)
    return (
      <Slider
        {...{ name, value }}
        onChange={(next) => onChange(type === "int" ? Math.round(next) : next)}
        range={[control.min, control.max]}
        step={stepOf(control)}
      />
    );
  return (
    <div className="value-control">
      <span title={name}>{name}</span>
      {values.length ? (
        <select
          aria-label={name}
          value={values.indexOf(value)}
          onChange={({ target }) => onChange(values[Number(target.value)] ?? null)}
        >
          {values.map((each, index) => (
            <option key={`${each}`} value={index}>{`${each}`}</option>
          ))}
        </select>
      ) : type === "bool" ? (
        <input
          type="checkbox"
          aria-label={name}
          checked={!!value}
          onChange={({ target }) => onChange(target.checked)}
        />
      ) : (
        <TextBox {...{ control, onChange }} />
      )}
    </div>
  );
}

const SOURCES = { input: "Inputs", game: "Asked of the game", blackboard: "Blackboard" };

interface ControlsProps {
  controls: ValueControl[];
  /** What the user has set, which may not have reached the server yet. */
  pending: Record<string, Value>;
  onChange(name: string, value: Value): void;
}

export function ValueControls({ controls, pending, onChange }: ControlsProps) {
  return Object.entries(SOURCES).map(([source, title]) => {
    const own = controls.filter((control) => control.source === source);
    return (
      own.length > 0 && (
        <section key={source} className="value-controls" aria-label={title}>
          <h3 className="section">{title}</h3>
          {own.map((control) => (
            <ControlRow
              key={control.name}
              control={
                Object.hasOwn(pending, control.name)
                  ? { ...control, value: pending[control.name] ?? null }
                  : control
              }
              onChange={(value) => onChange(control.name, value)}
            />
          ))}
        </section>
      )
    );
  });
}
