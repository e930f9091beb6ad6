import { use } from "react";
import type { Part, Transition } from "../api";
import { pairs } from "../words";
import { GuardSign } from "./GuardSign";
import { Icon } from "./Icon";
import { statusInWords } from "./lights";
import { argumentsOf, destinationOf, isNamed, type PartIndex } from "./parts";
import { SceneContext } from "./scene";

/** Everything about the selected part that its box has no room for, and the values that its guards read. */
export function Inspector({ part, index }: { part: Part; index: PartIndex }) {
  const { lights, select } = use(SceneContext);
  const elapsed = lights.elapsed(part.id);
  const details = [...(isNamed(part) ? [] : [argumentsOf(part)]), ...part.details].filter(Boolean);
  const lists: [string, Transition[]][] = [
    ["Transitions", part.transitions],
    ["From any state inside", part.any],
    ["Begins in", part.initial],
  ];
  return (
    <aside className="graph-inspector" aria-label="Selected part">
      <header>
        <b>{part.name}</b>
        <button type="button" aria-label="Clear the selection" onClick={() => select(null)}>
          <Icon name="cross" />
        </button>
      </header>
      <p data-running={elapsed !== undefined}>
        {part.kind} ·{" "}
        {elapsed === undefined
          ? (statusInWords(part.id, lights) ?? "not active")
          : `active for ${elapsed.toFixed(2)} s`}
      </p>
      {[...new Set(details)].map((detail) => (
        <code key={detail}>{detail}</code>
      ))}
      {lists.map(
        ([title, transitions]) =>
          transitions.length > 0 && (
            <section key={title}>
              <h4>{title}</h4>
              {transitions.map((transition) => {
                const verdict = lights.verdict(transition.id);
                return (
                  <div key={transition.id} className="graph-inspector-transition">
                    <GuardSign verdict={verdict} />
                    <div>
                      <b>{destinationOf(transition, index)}</b> {transition.label}
                      <small className={`graph-sign-${verdict.state}`}>{verdict.words}</small>
                      <code>{pairs(verdict.reads)}</code>
                    </div>
                  </div>
                );
              })}
            </section>
          ),
      )}
    </aside>
  );
}
