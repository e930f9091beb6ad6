import { type Edge, EdgeLabelRenderer, type EdgeProps, type XYPosition } from "@xyflow/react";
import { use } from "react";
import { GuardSign, guardHint } from "./GuardSign";
import type { PlacedLink } from "./layout";
import type { Lights, Verdict } from "./lights";
import type { DrawnTransition } from "./links";
import { SceneContext } from "./scene";

export type LinkEdgeType = Edge<{ placed: PlacedLink }, "link">;

const CORNER = 7;
const BY_INTEREST: Verdict["state"][] = ["held", "taken", "true", "false", "stale"];

/** An arrow along ELK's route, with its label where ELK put it. */
export function LinkEdge({ data }: EdgeProps<LinkEdgeType>) {
  const { lights, selected, select, attributes } = use(SceneContext);
  if (!data) return null;
  const { link, points, label } = data.placed;
  /** The arrow stands for its selected transition, or else its first. */
  const leading = link.transitions.find((drawn) => drawn.transition.id === selected) ?? link.transitions[0];
  const marks = {
    "data-source": link.source,
    "data-target": link.target,
    "data-state": stateOf(link.transitions, lights),
    "data-live": link.transitions.some((drawn) => lights.isRunning(drawn.owner.id)),
    "data-selected": selected === link.source || selected === link.target,
  };
  return (
    <g className="graph-link" {...marks} {...(leading && attributes?.(leading.transition.id))}>
      {attributes && <path className="graph-reach" d={rounded(points)} />}
      <path className="graph-line" d={rounded(points)} />
      <path className="graph-head" d="M0 0l-8 -4v8z" transform={atEnd(points)} />
      {label && (
        <EdgeLabelRenderer>
          <div
            className="graph-label"
            {...marks}
            style={{ left: label.x, top: label.y, width: label.width, height: label.height }}
          >
            {label.entries.map(({ drawn, lines }) => {
              const verdict = lights.verdict(drawn.transition.id);
              return (
                <button
                  type="button"
                  key={drawn.transition.id + drawn.text}
                  className="graph-transition"
                  data-guard={verdict.state}
                  title={guardHint(drawn.text, verdict)}
                  onClick={() => select(drawn.owner.id)}
                  {...attributes?.(drawn.transition.id)}
                >
                  <GuardSign verdict={verdict} />
                  <span>{lines.join("\n")}</span>
                </button>
              );
            })}
            {label.more.length > 0 && (
              <div className="graph-transition" title={label.more.map((drawn) => drawn.text).join("\n")}>
                <GuardSign verdict={{ state: stateOf(label.more, lights) }} />
                <span>{label.more.length} more</span>
              </div>
            )}
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}

function stateOf(transitions: DrawnTransition[], lights: Lights): Verdict["state"] {
  const states = transitions.map((drawn) => lights.verdict(drawn.transition.id).state);
  return BY_INTEREST.find((state) => states.includes(state)) ?? "idle";
}

function rounded(points: XYPosition[]): string {
  const toward = (from: XYPosition, to: XYPosition) => {
    const share = Math.min(0.5, CORNER / Math.hypot(to.x - from.x, to.y - from.y));
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
  };
  const steps = points.map((point, place) => {
    const [before, after] = [points[place - 1], points[place + 1]];
    if (!before) return `M${point.x} ${point.y}`;
    if (!after) return `L${toward(point, before)}`;
    return `L${toward(point, before)}Q${point.x} ${point.y} ${toward(point, after)}`;
  });
  return steps.join("");
}

function atEnd(points: XYPosition[]): string | undefined {
  const [before, end] = points.slice(-2);
  if (!before || !end) return undefined;
  const degrees = (Math.atan2(end.y - before.y, end.x - before.x) * 180) / Math.PI;
  return `translate(${end.x} ${end.y}) rotate(${degrees})`;
}
