import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { type CSSProperties, use } from "react";
import { type Box, isMark } from "./boxes";
import { GuardSign, guardHint } from "./GuardSign";
import { Icon, type IconName } from "./Icon";
import { runningInside } from "./lights";
import { titleWidth } from "./measure";
import { descendants, isNamed } from "./parts";
import { SceneContext } from "./scene";
import { TreeRow } from "./TreeRow";

export type BoxNodeType = Node<{ box: Box; isOutermost: boolean }, "box">;

const SIGNS: Record<string, IconName> = { any: "any", previous: "history", history: "history" };

/** A state, behavior or mark. The boxes inside it are nodes of their own, drawn over it. */
export function BoxNode({ data: { box, isOutermost }, width = 0 }: NodeProps<BoxNodeType>) {
  const { lights, selected, attributes, overlay } = use(SceneContext);
  // From afar the title grows to fill the box.
  const farSize = Math.min(24, (13 * (width - 22)) / Math.max(1, titleWidth(box)));
  return (
    <div
      className="graph-box"
      data-box={box.id}
      data-name={isOutermost && box.children.length ? box.title : undefined}
      data-kind={box.kind}
      data-open={box.children.length > 0}
      data-folded={box.folded}
      data-parallel={box.layer.parallel}
      data-final={box.part.final}
      data-active={!isMark(box) && lights.isRunning(box.id)}
      data-selected={selected === box.id || (!isMark(box) && selected === box.layer.id)}
      style={{ "--far-size": `${farSize}px` } as CSSProperties}
      {...attributes?.(box.id)}
    >
      {box.kind !== "initial" && <Header box={box} />}
      {(box.folded || box.rows.length > 0 || box.listed.length > 0) && <Body box={box} />}
      {overlay?.(box)}
      <Handle type="target" position={Position.Top} isConnectable={false} />
      <Handle type="source" position={Position.Bottom} isConnectable={false} />
    </div>
  );
}

function Header({ box }: { box: Box }) {
  const { lights, select, toggle, attributes } = use(SceneContext);
  const score = box.kind === "behavior" ? lights.score(box.id) : undefined;
  const sign = SIGNS[box.kind];
  return (
    <div className="graph-header">
      {box.foldable && (
        <button
          type="button"
          className="graph-fold"
          aria-label={`${box.folded ? "Open" : "Fold"} ${box.title}`}
          onClick={() => toggle(box.id)}
        >
          <Icon name={box.folded ? "closed" : "open"} />
        </button>
      )}
      {sign && <Icon name={sign} />}
      <button
        type="button"
        className="graph-title"
        title={`${attributes?.(box.id).title ?? box.title}`}
        onClick={() => select(box.part.id)}
      >
        {box.title}
      </button>
      {box.badges.map(({ icon, text, hint }) => (
        <span key={hint} className="graph-badge" title={hint} data-icon={icon}>
          <Icon name={icon} />
          {text && <span>{text}</span>}
        </span>
      ))}
      {score !== undefined && (
        <>
          <span className="graph-score">{score.toFixed(2)}</span>
          <span className="graph-score-bar" style={{ width: `${Math.min(1, score) * 100}%` }} />
        </>
      )}
    </div>
  );
}

function Body({ box }: { box: Box }) {
  const { lights, attributes } = use(SceneContext);
  const inside = box.folded ? runningInside(box.part, lights).join(" › ") : "";
  return (
    <div className="graph-body">
      {box.folded && (
        <div className="graph-row" data-status={inside ? "running" : undefined} title={inside}>
          <span className="graph-row-text">{inside ? <b>{inside}</b> : countInside(box)}</span>
        </div>
      )}
      {box.rows.map((row) => (
        <TreeRow key={row.part.id} row={row} />
      ))}
      {box.listed.map(({ transition: { id, label }, icon, text, hint }) => (
        <div
          key={id}
          className="graph-row"
          data-guard={lights.verdict(id).state}
          title={guardHint(`${hint}: ${label || text}`, lights.verdict(id))}
          {...attributes?.(id)}
        >
          <Icon name={icon} className="graph-kind" />
          <span className="graph-row-text">{text}</span>
          <GuardSign verdict={lights.verdict(id)} />
        </div>
      ))}
    </div>
  );
}

function countInside({ part }: Box): string {
  const inside = descendants(part).slice(1);
  const word = inside.find(isNamed)?.kind;
  const count = word ? inside.filter((each) => each.kind === word).length : inside.length;
  return `${count} ${word ?? "node"}${count === 1 ? "" : "s"}`;
}
