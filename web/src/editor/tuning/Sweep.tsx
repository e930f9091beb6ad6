/** Every behavior's score as one value sweeps its range, and where the winner changes. */

import { useEffect, useEffectEvent, useState } from "react";
import { seriesColor } from "../../colors";
import { Notice } from "../../ui/Panel";
import { useQuery } from "../../useQuery";
import { brief } from "../../words";
import { sameAddress } from "../api";
import { getSweep, type Sample, type SweepQuestion, type SweepResult, type ValueControl } from "./api";
import { NumberBox, stepOf, ValueControls } from "./Controls";
import { considerationAt } from "./consideration";
import type { TuningProps } from "./props";
import { SweepChart } from "./SweepChart";
import { addressOf, idsAround, usePersistentState } from "./shared";
import "./sweep.css";

const MOST_NEAR = 50;
const isNumber = ({ type }: ValueControl) => type === "float" || type === "int";

export function Sweep({ file, view, address, onSelect }: TuningProps) {
  const [question, ask] = usePersistentState<SweepQuestion>(`sweep ${file}`, { near: [], values: {} });
  const [hovered, hover] = useState<number | null>(null);
  const [pointedAt, pointAt] = useState<number | null>(null);
  const around = idsAround(view, address);
  // The last good plot stays while a fault is being typed through.
  const [swept, keep] = useState<SweepResult | null>();
  const part = view.parts.find((each) => address && sameAddress(each.address, address));
  const about = part?.kind === "consideration" ? considerationAt(view, part.address).value : undefined;
  // Selecting a behavior shows its selector, and selecting a consideration sweeps a number that it reads.
  const follow = useEffectEvent(() => {
    const near = [...new Set([...around, ...question.near])].slice(0, MOST_NEAR);
    const stays = question.about && swept && swept.input !== question.input;
    ask({ ...question, near, about, ...(stays && { input: swept.input, from: undefined, to: undefined }) });
  });
  const selection = JSON.stringify([address, about]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is what is followed
  useEffect(() => follow(), [selection]);

  const answer = useQuery(file, JSON.stringify(question) + view.stamp, (signal) =>
    getSweep({ file, text: view.text }, question, signal),
  );
  if (answer.data !== undefined && answer.data !== swept) keep(answer.data);
  const problem =
    answer.error && (view.faults.length ? "The sweep waits until the faults are fixed." : answer.error);
  if (swept === undefined) return problem ? <Notice title="No sweep">{problem}</Notice> : null;
  if (swept === null)
    return (
      <Notice title="No utility selector">
        A sweep shows how the scores of a selector's behaviors follow one input.
      </Notice>
    );

  const control = swept.controls.find(({ name }) => name === swept.input);
  const isAsked = question.input === swept.input;
  const [from, to] = [
    (isAsked ? question.from : null) ?? control?.min ?? 0,
    (isAsked ? question.to : null) ?? control?.max ?? 1,
  ];
  const set = (name: string, value: SweepQuestion["values"][string]) =>
    ask({ ...question, values: { ...question.values, [name]: value } });
  const shown = (hovered === null ? null : swept.samples[hovered]) ?? swept.now;
  const selected = swept.behaviors.findIndex(({ id }) => around.includes(id));

  return (
    <div className="tool sweep">
      <div className="tool-main">
        <div className="tool-bar">
          {swept.selectors.length > 1 && (
            <select
              aria-label="Selector"
              value={swept.selector}
              onChange={({ target }) => ask({ ...question, near: [target.value] })}
            >
              {swept.selectors.map(({ id, path }) => (
                <option key={id} value={id}>
                  {path || id}
                </option>
              ))}
            </select>
          )}
          {control && (
            <>
              <span className="dim">Sweep</span>
              <select
                aria-label="Swept input"
                value={control.name}
                onChange={({ target }) =>
                  ask({ ...question, about: undefined, input: target.value, from: undefined, to: undefined })
                }
              >
                {swept.controls.filter(isNumber).map(({ name }) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
              <span className="dim">from</span>
              <NumberBox
                label="From"
                value={from}
                step={stepOf(control)}
                onChange={(from) => ask({ ...question, input: control.name, from, to })}
              />
              <span className="dim">to</span>
              <NumberBox
                label="To"
                value={to}
                step={stepOf(control)}
                onChange={(to) => ask({ ...question, input: control.name, from, to })}
              />
            </>
          )}
          <span className="grow clip tool-note">A fresh choice: no cooldown, no margin.</span>
        </div>
        {problem && (
          <p className="tool-warning" role="alert">
            {problem}
          </p>
        )}
        {control ? (
          <SweepChart
            {...{ swept, shown, hover }}
            isWhole={control.type === "int" || control.values.length > 0}
            emphasized={pointedAt ?? selected}
            onPick={(x) => set(control.name, x)}
          />
        ) : (
          <Notice title="Nothing to sweep">No score here depends on a number.</Notice>
        )}
      </div>
      <section className="tool-side sweep-scores" aria-label="Scores">
        <h3 className="section">{control ? `Scores at ${brief(shown.x)}` : "Scores"}</h3>
        {swept.behaviors.map(({ id, name, has_targets, problem }, index) => (
          <button
            key={id}
            type="button"
            title={problem ?? (has_targets ? "Scored for one target" : undefined)}
            data-selected={index === selected}
            data-eligible={!!shown.scores[index]}
            onPointerEnter={() => pointAt(index)}
            onPointerLeave={() => pointAt(null)}
            onClick={() => {
              const found = addressOf(view, id);
              if (found) onSelect?.(found);
            }}
          >
            <i style={{ background: seriesColor(index) }} />
            <span className="grow clip">{name}</span>
            <Standing sample={shown} index={index} hasProblem={!!problem} />
            <span>{shown.scores[index]?.toFixed(2) ?? "?"}</span>
          </button>
        ))}
      </section>
      <div className="tool-side">
        <ValueControls controls={swept.controls} pending={question.values} onChange={set} />
      </div>
    </div>
  );
}

function Standing({ sample, index, hasProblem }: { sample: Sample; index: number; hasProblem: boolean }) {
  const isDrawn = sample.drawn.includes(index);
  if (!isDrawn && !hasProblem) return null;
  return (
    <span className="tag" data-tone={isDrawn ? "active" : "warning"}>
      {!isDrawn ? "no score" : sample.drawn.length > 1 ? "in the draw" : "wins"}
    </span>
  );
}
