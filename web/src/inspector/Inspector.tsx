/** The answers about the agent and, in a live game, the controls. */

import "./inspector.css";
import { useState } from "react";
import type { Agent } from "../api";
import type { Moment } from "../app/useMoment";
import { Controls } from "../live/Controls";
import type { Game } from "../live/useGame";
import { Notice, Panel, Tabs } from "../ui/Panel";
import { isRoutine } from "./describe";
import { Events } from "./Events";
import { Findings } from "./Findings";
import { Why } from "./Why";

const TABS = ["Why", "Events", "Findings", "Control"] as const;
type Tab = (typeof TABS)[number];

interface Props {
  agent: Agent | null;
  moment: Moment | null;
  /** Whether the moment is still that of an earlier place of the playhead. */
  isOld: boolean;
  game: Game | null;
  selected: string | null;
  onSelect(id: string | null): void;
  onSeek(tick: number): void;
  onVisit(agent: number, tick: number): void;
}

export function Inspector({ agent, moment, isOld, game, selected, onSelect, onSeek, onVisit }: Props) {
  const [tab, setTab] = useState<Tab>("Why");
  // The search is slow, so it begins when the tab is first opened and outlives a visit to another.
  const [wantsFindings, setWantsFindings] = useState(false);
  if (tab === "Findings" && !wantsFindings) setWantsFindings(true);

  const counts = {
    Events: moment?.frame.events.filter((event) => !isRoutine(event)).length ?? 0,
    Control: game?.breakpoints.length || undefined,
  };
  const names = TABS.filter((name) => game || name !== "Control");
  const isEmpty = tab === "Why" || tab === "Events" ? !moment : !agent;
  return (
    <Panel
      label="Inspector"
      head={<Tabs<Tab> names={names} current={tab} counts={counts} onChange={setTab} />}
      canEnlarge
      isOld={isOld && tab === "Events"}
    >
      {isEmpty && <Notice title="Nothing to show" />}
      {tab === "Why" && moment && (
        <Why moment={moment} isOld={isOld} selected={selected} onSelect={onSelect} onSeek={onSeek} />
      )}
      {tab === "Events" && moment && <Events moment={moment} onSelect={onSelect} />}
      {wantsFindings && agent && (
        <div style={{ display: tab === "Findings" ? "contents" : "none" }}>
          <Findings
            agent={agent}
            isLive={!!game}
            onFinding={(finding) => {
              onSelect(finding.node);
              onVisit(finding.agent, finding.first_tick);
            }}
          />
        </div>
      )}
      {tab === "Control" && game && agent && (
        <Controls
          game={game}
          agent={agent}
          definition={moment?.definition}
          selected={selected}
          onVisit={onVisit}
        />
      )}
    </Panel>
  );
}
