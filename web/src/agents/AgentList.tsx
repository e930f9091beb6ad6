/** The agents with their paths at the playhead. Only those near the rows in view are asked for. */

import "./agents.css";
import { type KeyboardEvent, useState } from "react";
import { type Agent, getAgents, type Live } from "../api";
import { Icon } from "../ui/Icon";
import { Notice, Panel } from "../ui/Panel";
import { VirtualList } from "../ui/VirtualList";
import { useQuery } from "../useQuery";
import { count, lastName, paths } from "../words";

const ROW_HEIGHT = 24;
const PAGE = 40;
const DELAY_MS = 150;
const SEARCH_ID = "agent-search";

export function focusSearch() {
  document.getElementById(SEARCH_ID)?.focus();
}

interface Props {
  tick: number;
  /** Whether the playhead follows a live game, which is always a little past the page's tick. */
  isPresent: boolean;
  version: string;
  current: number | null;
  live: Live | null;
  onPick(agent: Agent): void;
}

export function AgentList({ tick, isPresent, version, current, live, onPick }: Props) {
  const [search, setSearch] = useState("");
  const [page, setPage] = useState(0);
  const [revealed, setRevealed] = useState({ occasion: "", row: -1 });
  const hit = live?.hit ? `${live.hit.agent} ${live.hit.tick}` : "";
  const [seenHit, setSeenHit] = useState({ hit, count: 0 });
  if (hit !== seenHit.hit) setSeenHit({ hit, count: seenHit.count + (hit ? 1 : 0) });
  const occasion = `${current} ${seenHit.count}`;
  const offset = Math.max(0, page - 1) * PAGE;
  const { data, error, isOld } = useQuery(
    "agents",
    `${version} ${isPresent} ${occasion} ${offset} ${search}`,
    async (signal) => ({
      ...(await getAgents(
        {
          tick: isPresent ? undefined : tick,
          search,
          offset,
          limit: 4 * PAGE,
          current: current ?? undefined,
        },
        signal,
      )),
      occasion,
      tick,
      offset,
      search,
    }),
    DELAY_MS,
  );

  const place = data?.agents.findIndex(({ id }) => id === current) ?? -1;
  if (
    current !== null &&
    data?.occasion === occasion &&
    data.search === search &&
    revealed.occasion !== occasion
  ) {
    // A search must not hide the agent that has just hit a breakpoint.
    if (data.place === null && search && live?.hit?.agent === current) setSearch("");
    // Someone who has scrolled while the page was loading stays there.
    else setRevealed({ occasion, row: !revealed.occasion && page > 0 ? -1 : (data.place ?? -1) });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!data || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    const agent = data.agents[place + (event.key === "ArrowDown" ? 1 : -1)];
    if (agent) onPick(agent);
  }

  function row(index: number) {
    const agent = data?.agents[index - data.offset];
    if (!data || !agent) return <div key={`awaited ${index}`} style={{ height: ROW_HEIGHT }} />;
    return (
      <button
        key={agent.id}
        type="button"
        className="agent"
        style={{ height: ROW_HEIGHT }}
        aria-current={agent.id === current}
        data-absent={!agent.active.length}
        data-present={agent.is_present}
        data-watched={live?.watched.includes(agent.id)}
        title={`${agent.name} (${agent.archetype} #${agent.id})\n${paths(agent.active)}`}
        onClick={() => onPick(agent)}
        onKeyDown={onKeyDown}
      >
        <span className="agent-name clip">{agent.name}</span> <Path agent={agent} tick={data.tick} />
      </button>
    );
  }

  const tally =
    data &&
    (data.matching < data.total ? `${count(data.matching)} of ${count(data.total)}` : count(data.total));
  return (
    <Panel
      label="Agents"
      isOld={isOld && !isPresent}
      tools={<span className="agents-tally faint">{tally}</span>}
    >
      <label className="agents-search">
        <Icon name="search" />
        <input
          id={SEARCH_ID}
          type="search"
          aria-label="Search agents"
          placeholder="Name, archetype or state"
          autoComplete="off"
          spellCheck={false}
          value={search}
          onKeyDown={onKeyDown}
          onChange={(event) => {
            setSearch(event.target.value);
            setPage(0);
            setRevealed({ ...revealed, row: -1 });
          }}
        />
      </label>
      {data?.agents.some((agent) => agent.is_present) && (
        <p className="agents-note faint">Those not watched on this tick are shown as they are now.</p>
      )}
      {data?.matching ? (
        <VirtualList
          key={data.search}
          length={data.matching}
          rowHeight={ROW_HEIGHT}
          reveal={revealed.row}
          occasion={revealed.occasion}
          onScroll={(top) => setPage(Math.floor(top / PAGE))}
        >
          {row}
        </VirtualList>
      ) : (
        <Notice title={error ?? (!data ? "Loading…" : data.total ? "No agent matches" : "No agents yet")} />
      )}
    </Panel>
  );
}

/** When space is short the outer states give way, since the innermost says most. */
function Path({ agent, tick }: { agent: Agent; tick: number }) {
  const [path, ...others] = agent.active;
  if (path === undefined) {
    const { first_tick: first, last_tick: last } = agent;
    const words =
      first !== null && tick < first ? `from ${first}` : last !== null && tick > last ? `until ${last}` : "";
    return <span className="agent-path faint">{words}</span>;
  }
  const name = lastName(path);
  return (
    <span className="agent-path">
      {agent.is_present && <span className="faint">now </span>}
      <span className="agent-outer clip faint">{paths([path.slice(0, -name.length)])}</span>
      <span className="clip">
        {name}
        {others.length > 0 && ` +${others.length}`}
      </span>
    </span>
  );
}
