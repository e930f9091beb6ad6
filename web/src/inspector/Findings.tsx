/** What looks wrong, once for each cause, the likeliest first. */

import { useState } from "react";
import { type Agent, type Finding, getFindings } from "../api";
import { Notice } from "../ui/Panel";
import { useQuery } from "../useQuery";
import { count, several } from "../words";
import { Sentence } from "./Sentence";

const MOST_ROWS = 300;

interface Props {
  agent: Agent;
  isLive: boolean;
  onFinding(finding: Finding): void;
}

export function Findings({ agent, isLive, onFinding }: Props) {
  const [ofAll, setOfAll] = useState(true);
  const [round, setRound] = useState(0);
  const [visited, setVisited] = useState<Finding | null>(null);
  const only = ofAll ? undefined : agent.id;
  const { data, error } = useQuery(`${only} ${round}`, 0, (signal) => getFindings(only, signal));

  return (
    <>
      <div className="inspector-bar">
        <span className="grow dim">{data && `${count(data.length)} found`}</span>
        {isLive && (
          <button type="button" className="link" onClick={() => setRound(round + 1)}>
            Search again
          </button>
        )}
        <label>
          <input type="checkbox" checked={!ofAll} onChange={(event) => setOfAll(!event.target.checked)} />
          <span className="clip">Only {agent.name}</span>
        </label>
      </div>
      {error && (
        <Notice title="The search failed" tone="danger">
          {error}
        </Notice>
      )}
      {!data && !error && <Notice title="Searching every tick…" />}
      {data?.length === 0 && (
        <Notice title="Nothing looks wrong">
          {isLive
            ? "That is, in what the watched agents have done so far."
            : "To ask why something never happened, select it and choose Whole run."}
        </Notice>
      )}
      {!!data?.length && (
        <ul className="scroll" aria-label="Findings">
          {data.slice(0, MOST_ROWS).map((finding) => (
            <li key={`${finding.agent} ${finding.first_tick} ${finding.node} ${finding.message}`}>
              <button
                type="button"
                className="finding"
                aria-current={finding === visited}
                onClick={() => {
                  setVisited(finding);
                  onFinding(finding);
                }}
              >
                <span className="tag" data-tone="warning">
                  {finding.code.replaceAll("-", " ")}
                </span>
                <span className="clip">
                  <b>{finding.agent_name}</b>
                  {finding.others > 0 && <span className="dim"> and {several(finding.others, "other")}</span>}
                </span>
                <span className="faint">
                  {finding.first_tick}
                  {finding.last_tick > finding.first_tick && `–${finding.last_tick}`}
                </span>
                <span className="finding-text dim">
                  <Sentence text={finding.message} />
                </span>
                {finding.file !== null && (
                  <span className="finding-text mono faint" title={finding.file}>
                    {finding.file.split(/[\\/]/).at(-1)}:{finding.line}
                  </span>
                )}
              </button>
            </li>
          ))}
          {data.length > MOST_ROWS && (
            <li className="event faint">
              and {count(data.length - MOST_ROWS)} more; choose one agent to see its own
            </li>
          )}
        </ul>
      )}
    </>
  );
}
