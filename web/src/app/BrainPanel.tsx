/** The middle of the page: the agent's brain as a graph, its utility scores, or its history. */

import { memo, useState } from "react";
import type { Agent, Timeline } from "../api";
import { GraphView } from "../graph";
import { History } from "../history/History";
import { outlineOf } from "../outline";
import type { View } from "../timeline/useView";
import { Notice, Panel, Tabs } from "../ui/Panel";
import type { Answer } from "../useQuery";
import { UtilityView } from "../utility";
import { paths, phaseInWords } from "../words";
import type { Moment } from "./useMoment";

type Tab = "Graph" | "Utility" | "History";

const Graph = memo(GraphView);
const Utility = memo(UtilityView);

interface Props {
  agent: Agent | null;
  answer: Answer<Moment | null>;
  timeline: Timeline | undefined;
  isLive: boolean;
  view: View;
  /** The session's last tick. The view of a game that has just begun reaches past it. */
  lastTick: number;
  selected: string | null;
  onSelect(id: string | null): void;
  onSeek(tick: number): void;
  onPick(agent: number): void;
}

export function BrainPanel(props: Props) {
  const { agent, answer, timeline, view, selected, onSelect, onSeek } = props;
  // Each archetype comes back on the tab where it was left.
  const [chosen, setChosen] = useState(new Map<string | undefined, Tab>());
  // While another agent loads, the last one stays, so that the graph keeps its layout and zoom.
  const [kept, setKept] = useState(answer.data);
  if ((answer.data !== undefined || answer.error) && answer.data !== kept) setKept(answer.data);

  const definition = kept?.definition;
  const isScored = !!definition && outlineOf(definition).choices.some(({ kind }) => kind === "behavior");
  const preferred = definition?.root.kind === "utility" ? "Utility" : "Graph";
  const tab = chosen.get(definition?.name) ?? preferred;
  const moment = answer.data;

  const head = (
    <>
      <Tabs<Tab>
        names={isScored || tab === "Utility" ? ["Graph", "Utility", "History"] : ["Graph", "History"]}
        current={tab}
        onChange={(name) => setChosen(new Map(chosen).set(definition?.name, name))}
      />
      {agent && <h2 className="brain-agent">{agent.name}</h2>}
      {moment && <span className="brain-path clip">{paths(moment.frame.active)}</span>}
      {moment?.frame.partners.map(({ node, name, phase, agent: partner, agent_id: id }) => (
        <span key={node} className="brain-partner clip dim">
          {name}: {phaseInWords(phase)}{" "}
          {id === null ? (
            <span title="It is not recorded">{partner}</span>
          ) : (
            <button type="button" className="link" title="Show this agent" onClick={() => props.onPick(id)}>
              {partner}
            </button>
          )}
        </span>
      ))}
      {moment && moment.frame.tick < moment.tick && (
        <span className="tag" data-tone="warning" title="It has no record of the playhead's tick">
          as of tick {moment.frame.tick}
        </span>
      )}
    </>
  );

  return (
    <Panel label="Brain" head={head} canEnlarge isOld={answer.isOld || (!!kept && kept !== moment)}>
      {kept ? (
        <>
          <div className="brain-view" data-hidden={tab !== "Graph"} inert={tab !== "Graph"}>
            <Graph definition={kept.definition} frame={kept.frame} selected={selected} onSelect={onSelect} />
          </div>
          {tab === "History" && timeline && (
            <div className="brain-view">
              <History timeline={timeline} definition={kept.definition} tick={kept.tick} onSeek={onSeek} />
            </div>
          )}
          {tab === "Utility" && (
            <div className="brain-view">
              <Utility
                definition={kept.definition}
                frame={kept.frame}
                selected={selected}
                onSelect={onSelect}
                agent={kept.agent}
                first={Math.floor(view.first)}
                last={Math.min(Math.ceil(view.last), props.lastTick)}
                tick={kept.tick}
                isLive={props.isLive}
                onSeek={onSeek}
              />
            </div>
          )}
        </>
      ) : (
        <Absence {...props} />
      )}
    </Panel>
  );
}

function Absence({ agent, answer, isLive, onSeek }: Props) {
  if (!agent) {
    return (
      <Notice title="No agent to show">
        {isLive
          ? "Agents appear here as the game spawns them."
          : "An agent is recorded from its first tick after it is attached."}
      </Notice>
    );
  }
  if (answer.error)
    return (
      <Notice title="This tick cannot be read" tone="danger">
        {answer.error}
      </Notice>
    );
  if (answer.data === undefined) return <Notice title="Loading…" />;
  const start = agent.first_tick;
  return (
    <Notice title={`Nothing is recorded of ${agent.name} this early`}>
      {isLive || start === null ? (
        "An agent is traced from the moment that you select it."
      ) : (
        <button type="button" className="link" onClick={() => onSeek(start)}>
          Go to its first tick, {start}
        </button>
      )}
    </Notice>
  );
}
