import { use } from "react";
import type { Status } from "../api";
import type { Row } from "./boxes";
import { Icon, type IconName } from "./Icon";
import { statusInWords } from "./lights";
import { INDENT } from "./measure";
import { argumentsOf } from "./parts";
import { SceneContext } from "./scene";

/** Optional: any other kind gets a plain icon. */
const KIND_ICONS: Record<string, IconName> = {
  sequence: "sequence",
  reactive_sequence: "sequence",
  selector: "selector",
  reactive_selector: "selector",
  parallel: "parallel",
  race: "parallel",
  random: "random",
  repeat: "repeat",
  retry: "repeat",
  timeout: "clock",
  wait: "clock",
  wait_for: "hourglass",
  cooldown: "hourglass",
  claim: "lock",
  invite: "pair",
  accept: "pair",
  condition: "condition",
  if: "condition",
  invert: "cross",
  machine: "machine",
  utility: "bars",
  consideration: "curve",
  weight: "bars",
  use: "use",
};

const NAMED_SLOTS = ["else", "enter", "exit"];

const STATUS_ICONS: Record<Status, IconName> = {
  running: "action",
  succeeded: "check",
  failed: "cross",
  interrupted: "stop",
};

/** One node of a tree, with its status. */
export function TreeRow({ row: { part, depth, foldable, folded } }: { row: Row }) {
  const { lights, selected, select, toggle, attributes } = use(SceneContext);
  const status = lights.status(part.id);
  return (
    <div
      className="graph-row"
      data-part={part.id}
      data-status={status}
      data-earlier={lights.earlier(part.id) !== undefined}
      data-selected={selected === part.id}
      data-branch={foldable}
      title={[part.label, statusInWords(part.id, lights)].filter(Boolean).join("\n")}
      {...attributes?.(part.id)}
    >
      <span className="graph-guides" style={{ width: depth * INDENT }} />
      <button
        type="button"
        className="graph-kind"
        disabled={!foldable}
        aria-hidden={!foldable}
        aria-label={`${folded ? "Open" : "Fold"} ${part.name}`}
        onClick={() => toggle(part.id)}
      >
        <Icon name={folded ? "closed" : (KIND_ICONS[part.kind] ?? (foldable ? "open" : "action"))} />
      </button>
      <button type="button" className="graph-row-text" onClick={() => select(part.id)}>
        {NAMED_SLOTS.includes(part.slot) && <i>{part.slot} </i>}
        <b>{part.name}</b> {argumentsOf(part)}
      </button>
      {status && <Icon name={STATUS_ICONS[status]} className="graph-status" />}
    </div>
  );
}
