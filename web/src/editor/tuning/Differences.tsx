/** A timeline for each agent, with a mark at each decision that would have differed or is unknown. */

import { type MouseEvent, useRef, useState } from "react";
import { useSize } from "../../ui/useSize";
import { count } from "../../words";
import type { Group, RecordedAgent, WhatIfResult } from "./api";
import { marks } from "./SweepChart";

const NAMES = 96;
const END = 16;
const REACH = 6;
/** Each kind's top and height in its row. Later ones are drawn on top. */
const KINDS = { unknown: [8, 6], chance: [5, 12], different: [3, 16] } as const;

interface Props {
  judged: WhatIfResult;
  groups: Group[];
  onSeek: ((agent: number, tick: number) => void) | undefined;
}

export function Differences({ judged: { agents, first_tick, last_tick }, groups, onSeek }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [told, tell] = useState("");
  const width = Math.max(1, useSize(box).width - NAMES - END);
  const across = (tick: number) => (Math.max(0, tick - first_tick) / (last_tick - first_tick || 1)) * width;
  const byAgent = new Map(
    agents.map(({ id }) => [id, [] as { group: Group; first: number; last: number }[]]),
  );
  for (const group of groups)
    for (const [id, first, last] of group.spans) byAgent.get(id)?.push({ group, first, last });

  function markAt(event: MouseEvent, agent: RecordedAgent) {
    const pixel = event.clientX - event.currentTarget.getBoundingClientRect().left;
    const distance = ({ first, last }: { first: number; last: number }) =>
      Math.max(0, across(first) - pixel, pixel - across(last));
    return byAgent
      .get(agent.id)
      ?.filter((mark) => distance(mark) < REACH)
      .sort((a, b) => distance(a) - distance(b))[0];
  }

  function describe(event: MouseEvent, agent: RecordedAgent) {
    const mark = markAt(event, agent);
    if (!mark) return "";
    const ticks = mark.first === mark.last ? `tick ${mark.first}` : `ticks ${mark.first} to ${mark.last}`;
    return `${agent.name}, ${ticks}: ${mark.group.text}`;
  }

  return (
    <>
      <section className="scroll differences" ref={box} aria-label="Timeline of differences">
        <svg className="differences-ruler" aria-hidden="true">
          {marks(first_tick, last_tick, Math.min(width / 70, last_tick - first_tick)).map((tick) => (
            <text key={tick} x={NAMES + across(tick)} y={12} textAnchor="middle">
              {count(tick)}
            </text>
          ))}
        </svg>
        {agents.map((agent) => (
          <div key={agent.id} className="differences-row">
            <span className="clip" style={{ width: NAMES }}>
              {agent.name}
            </span>
            <svg
              width={width}
              role="application"
              aria-label={agent.name}
              onPointerMove={(event) => tell(describe(event, agent))}
              onPointerLeave={() => tell("")}
              onPointerUp={(event) => {
                const mark = markAt(event, agent);
                if (mark) onSeek?.(agent.id, mark.first);
              }}
            >
              <rect
                x={across(agent.first_tick)}
                y={5}
                height={12}
                rx={2}
                width={across(agent.last_tick) - across(agent.first_tick)}
              />
              {Object.entries(KINDS).map(([kind, [top, height]]) => {
                const own = byAgent.get(agent.id)?.filter(({ group }) => group.kind === kind) ?? [];
                const bars = own.map(
                  ({ first, last }) =>
                    `M${Math.round(across(first))},${top}h${Math.max(2, Math.round(across(last) - across(first)))}v${height}H${Math.round(across(first))}z`,
                );
                return own.length > 0 && <path key={kind} data-kind={kind} d={[...new Set(bars)].join("")} />;
              })}
            </svg>
          </div>
        ))}
      </section>
      <p className="differences-told clip">
        {told ||
          (groups.length > 0 && (
            <span className="faint">
              Point at a mark to see its decision, and click to open it in the debugger.
            </span>
          ))}
      </p>
    </>
  );
}
