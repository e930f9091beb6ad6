/** The answers about the agent and, in a live game, the controls. */

import "./inspector.css";
import { useState } from "react";
import type { Agent } from "../api";
import type { Moment } from "../app/useMoment";
import { Controls } from "../live/Controls";
import type { Game } from "../live/useGame";
import { Notice, Panel, Tabs } from "../ui/Panel";
import type { Answer } from "../useQuery";
import { isRoutine } from "./describe";
import { Events } from "./Events";
import { Findings } from "./Findings";
import { Why } from "./Why";

const TABS = ["Why", "Events", "Findings", "Control"] as const;
type Tab = (typeof TABS)[number];

interface Props {
  agent: Agent | null;
  answer: Answer<Moment | null>;
  game: Game | null;
  selected: string | null;
  onSelect(id: string | null): void;
  onVisit(agent: number, tick: number): void;
}

export function Inspector({ agent, answer, game, selected, onSelect, onVisit }: Props) {
  const { data: moment, isOld = false } = answer;
  // While another agent loads the last one stays, so that an answer outlives a jump to one of its examples.
  const [kept, setKept] = useState(moment);
  if (moment && moment !== kept) setKept(moment);
  const [tab, setTab] = useState<Tab>("Why");
  // The search is slow, so it begins when the tab is first opened and outlives a visit to another.
  const [wantsFindings, setWantsFindings] = useState(false);
  if (tab === "Findings" && !wantsFindings) setWantsFindings(true);

  const counts = {
    Events: moment?.frame.events.filter((event) => !isRoutine(event)).length ?? 0,
    Control: game?.breakpoints.length || undefined,
  };
  const names = TABS.filter((name) => game || name !== "Control");
  const isEmpty =
    tab === "Why" ? !kept || moment === null || !!answer.error : tab === "Events" ? !moment : !agent;
  return (
    <Panel
      label="Inspector"
      head={<Tabs<Tab> names={names} current={tab} counts={counts} onChange={setTab} />}
      canEnlarge
      isOld={isOld && tab === "Events"}
    >
      {isEmpty && <Notice title="Nothing to show" />}
      {kept && (
        <Why
          moment={kept}
          isOld={isOld || !moment}
          isLive={!!game}
          isShown={tab === "Why" && !isEmpty}
          selected={selected}
          onSelect={onSelect}
          onVisit={onVisit}
        />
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
