import { use } from "react";
import { GuardSign } from "./GuardSign";
import { destinationOf, type PartIndex } from "./parts";
import { SceneContext } from "./scene";

/** The transitions last taken, in words, for when their arrows are out of view. */
export function LastTaken({ index }: { index: PartIndex }) {
  const { lights } = use(SceneContext);
  const lines = [...index.byId.values()].flatMap((part) =>
    [...part.transitions, ...part.any]
      .filter(({ id }) => lights.taken.includes(id))
      .map((transition) => (
        <p key={transition.id}>
          <b>{part.any.includes(transition) ? "Any state" : part.name}</b>
          <GuardSign verdict={{ state: "taken" }} />
          <b>{destinationOf(transition, index)}</b> {transition.cause}
        </p>
      )),
  );
  return (
    <section className="graph-last-taken" aria-label="Last taken">
      {lines}
    </section>
  );
}
