/** Lays the panels out, and holds what they share: the agent, the tick and the selected node. */

import { useEffect, useEffectEvent, useLayoutEffect, useMemo, useState } from "react";
import { AgentList, focusSearch } from "../agents/AgentList";
import { type Agent, getTimeline, type Session } from "../api";
import { Inspector } from "../inspector/Inspector";
import { Values } from "../inspector/Values";
import { GameButtons } from "../live/GameButtons";
import { useGame } from "../live/useGame";

import { heightFor, TimelinePanel } from "../timeline/TimelinePanel";
import { changeAfter, changeBefore } from "../timeline/ticks";
import { useView } from "../timeline/useView";
import { Split } from "../ui/Split";
import { useQuery } from "../useQuery";
import { WorldPanel } from "../world/WorldPanel";
import { fromAddress, useAddress } from "./address";
import { BrainPanel } from "./BrainPanel";
import { Help } from "./Help";
import { type Shortcut, useShortcuts } from "./shortcuts";
import { TopBar } from "./TopBar";
import { useAgent } from "./useAgent";
import { useMoment } from "./useMoment";
import { useOpenEditor } from "./useOpenEditor";
import { usePlayback, usePlayhead } from "./usePlayhead";
import type { Link } from "./useSession";

const TIMELINE_DELAY_MS = 150;
const MOUSE: [string, string][] = [
  ["Drag the timeline", "Scrub"],
  ["Wheel", "Zoom the timeline, graph or world"],
  ["Shift + wheel", "Pan the timeline"],
  ["Double-click its bar", "Zoom to one state's stay"],
  ["Click a state, behavior or node", "Ask why not"],
];

export function Workspace({ link, session }: { link: Link; session: Session }) {
  const { first_tick: first, last_tick: last, live } = session;
  const { agent, hasTick, missing, isSeeking, select: setAgent } = useAgent(link.revision);
  const [selected, setSelected] = useState<string | null>(null);
  const [isHelping, setHelping] = useState(false);
  const playhead = usePlayhead(session);
  const { tick, seek } = playhead;
  const view = useView(session, agent, playhead);
  const game = useGame(link, playhead.toEnd);

  const id = agent?.id ?? null;
  // The past never changes; the last tick of a paused game does.
  const version = tick === last ? `${tick} ${link.revision}` : `${tick}`;
  const answer = useMoment(id, tick, version);
  const moment = answer.data ?? null;
  const timeline = useQuery(
    id,
    link.revision,
    async (signal) => ({ ...(await getTimeline(id ?? 0, first, last, signal)), until: last }),
    TIMELINE_DELAY_MS,
  );

  const timelineHeight = useMemo(() => heightFor(timeline.data), [timeline.data]);

  usePlayback(playhead, moment?.frame.dt);
  const isFollowingTheGame = playhead.mode === "following" && !live?.paused;
  const isMoving = isFollowingTheGame || playhead.mode === "playing";
  useAddress(isSeeking ? null : id, isFollowingTheGame ? null : tick, (linked, linkedTick) => {
    if (linked !== null) setAgent(linked, linkedTick !== null);
    if (linkedTick !== null) seek(linkedTick);
    else if (live) playhead.toEnd();
  });

  useEffect(() => {
    document.title = `${session.title} · cunning debugger`;
  }, [session.title]);

  // A link to a tick leads there, even if the game stands at a breakpoint.
  const [earlierHit] = useState(() => (fromAddress("tick") === null ? undefined : live?.hit?.tick));
  const showHit = useEffectEvent((hitAgent: number) => {
    if (live?.hit?.tick === earlierHit) return;
    if (hitAgent !== id) setAgent(hitAgent);
    playhead.toEnd();
  });
  const [hitAgent, hitTick] = [live?.hit?.agent, live?.hit?.tick];
  useEffect(() => {
    if (hitAgent !== undefined && hitTick !== undefined) showHit(hitAgent);
  }, [hitAgent, hitTick]);

  // Selecting an agent goes to a tick at which there is something to see of it.
  const meet = useEffectEvent((picked: Agent) => {
    // On the tick of its spawning, nothing runs yet.
    const nearest = Math.min(Math.max(tick, (picked.first_tick ?? 0) + 1), picked.last_tick ?? tick);
    link.watch(picked.id);
    if (hasTick) return;
    if (live && !live.watched.includes(picked.id)) playhead.toEnd();
    else if (!live && nearest !== tick) seek(nearest);
  });
  // Any later, it could undo a key that was pressed meanwhile.
  useLayoutEffect(() => {
    if (agent) meet(agent);
  }, [agent]);

  function visit(other: number, at: number) {
    if (other !== id) setAgent(other, true);
    seek(at);
  }

  function toChange(forward: boolean) {
    const found = timeline.data && (forward ? changeAfter : changeBefore)(timeline.data, tick);
    if (found !== undefined) seek(found);
  }

  const shortcuts: Shortcut[] = [
    { group: "Time", keys: [" "], does: "Play or stop", run: playhead.toggle },
    {
      group: "Time",
      keys: ["ArrowLeft", "ArrowRight"],
      does: "One tick",
      run: (i) => seek(tick + (i ? 1 : -1)),
    },
    {
      group: "Time",
      keys: ["Shift+ArrowLeft", "Shift+ArrowRight"],
      does: "Ten ticks",
      run: (i) => seek(tick + (i ? 10 : -10)),
    },
    { group: "Time", keys: [",", "."], does: "Previous or next change", run: (i) => toChange(i === 1) },
    {
      group: "Time",
      keys: ["Home", "End"],
      does: "First or last tick",
      run: (i) => (i ? playhead.toEnd() : seek(first)),
    },
    {
      group: "Time",
      keys: ["-", "+", "="],
      does: "Zoom out or in",
      run: (i) => view.zoom(i ? 0.5 : 2, tick),
    },
    { group: "Time", keys: ["0"], does: "Fit the timeline", run: view.fit },
    { group: "Page", keys: ["/"], does: "Search agents", run: focusSearch },
    { group: "Page", keys: ["Escape"], does: "Select no node", run: () => setSelected(null) },
    { group: "Page", keys: ["?"], does: "This help", run: () => setHelping(true) },
  ];
  if (game) {
    shortcuts.push(
      { group: "Live game", keys: ["p"], does: "Pause or resume the game", run: game.toggle },
      { group: "Live game", keys: ["n"], does: "Step one tick", run: game.step },
    );
  }
  const edit = useOpenEditor(agent, selected);
  if (edit) shortcuts.push({ group: "Page", keys: ["e"], does: "Edit this agent's asset", run: edit });
  useShortcuts(shortcuts);

  return (
    <main className="app" data-moving={isMoving}>
      <TopBar link={link} session={session} onEdit={edit} onHelp={() => setHelping(true)}>
        {game && <GameButtons game={game} agent={agent} onVisit={visit} />}
        {missing !== null && (
          <p className="top-alert clip" role="alert" data-tone="warning">
            There is no agent #{missing}.
          </p>
        )}
      </TopBar>
      <div className="workspace">
        <Split label="Height of the timeline" direction="column" sized="second" initial={timelineHeight}>
          <div className="workspace">
            <Split
              label="Width of the agents"
              direction="row"
              sized="first"
              initial="clamp(220px, 17%, 320px)"
            >
              <Split label="Height of the values" direction="column" sized="second" initial="52%">
                <AgentList
                  tick={tick}
                  isPresent={playhead.mode === "following"}
                  version={version}
                  current={id}
                  live={live}
                  onPick={setAgent}
                />
                <Values moment={moment} isOld={!!answer.isOld} game={game} />
              </Split>
              <Split
                label="Width of the answers"
                direction="row"
                sized="second"
                initial="clamp(320px, 29%, 500px)"
              >
                <BrainPanel
                  agent={agent}
                  answer={answer}
                  timeline={timeline.data}
                  isLive={!!live}
                  lastTick={last}
                  view={view}
                  selected={selected}
                  onSelect={setSelected}
                  onSeek={seek}
                  onPick={setAgent}
                />
                <Split label="Height of the world" direction="column" sized="second" initial="42%">
                  <Inspector
                    agent={agent}
                    answer={answer}
                    game={game}
                    selected={selected}
                    onSelect={setSelected}
                    onVisit={visit}
                  />
                  <WorldPanel
                    tick={tick}
                    version={version}
                    current={id}
                    query={moment?.frame.position_query ?? null}
                    isQueryOld={!!answer.isOld}
                    onPick={setAgent}
                  />
                </Split>
              </Split>
            </Split>
          </div>
          <TimelinePanel
            session={session}
            moment={moment}
            isMomentOld={!!answer.isOld}
            agent={id}
            answer={timeline}
            playhead={playhead}
            view={view}
            onChange={toChange}
          />
        </Split>
      </div>
      {isHelping && <Help shortcuts={shortcuts} mouse={MOUSE} onClose={() => setHelping(false)} />}
    </main>
  );
}
