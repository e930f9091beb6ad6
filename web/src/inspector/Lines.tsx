/** An explanation, with ways to the ticks that it names. */

import type { Explanation } from "../api";
import { OldTag } from "../ui/Panel";
import type { Answer } from "../useQuery";
import { Sentence } from "./Sentence";

interface Props {
  answer: Answer<Explanation>;
  /** Whether even the question is out of date. */
  isOld?: boolean;
  /** The one that the page shows. */
  agent: number;
  onVisit(agent: number, tick: number): void;
}

export function Lines({ answer, agent, onVisit, ...question }: Props) {
  const { data, error } = answer;
  const isOld = question.isOld || answer.isOld;
  if (!data) return <p className="why-lines faint">{(!isOld && error) || "Asking…"}</p>;
  const { lines, examples } = data;
  // In an answer about a whole run, a tick in a line is of the agent of the example that it explains.
  const agentOf = (index: number) => examples.findLast(({ line }) => line <= index)?.agent ?? agent;
  return (
    <div className="why-answer">
      {isOld && <OldTag tick={data.tick} />}
      <ul className="why-lines" aria-busy={isOld}>
        {lines.map((line, index) => {
          const indent = line.length - line.trimStart().length;
          return (
            // biome-ignore lint/suspicious/noArrayIndexKey: lines may repeat
            <li key={index} data-inner={indent > 0} style={{ marginLeft: Math.max(0, indent - 2) * 5 }}>
              <Sentence text={line.trimStart()} onSeek={(tick) => onVisit(agentOf(index), tick)} />
              {examples
                .filter((each) => each.line === index)
                .map((each) => (
                  <button
                    key={`${each.agent} ${each.tick}`}
                    type="button"
                    className="link why-example"
                    onClick={() => onVisit(each.agent, each.tick)}
                  >
                    {each.agent_name}, tick {each.tick}
                  </button>
                ))}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
