/** The recorded decisions that the edited text would have made differently. */

import { useState } from "react";
import { Notice } from "../../ui/Panel";
import { useQuery } from "../../useQuery";
import { count } from "../../words";
import { type Group, getWhatIf, type WhatIfResult } from "./api";
import { Differences } from "./Differences";
import type { TuningProps } from "./props";
import { addressOf, usePersistentState } from "./shared";
import "./what-if.css";

const LIVE_DELAY_MS = 500;
const TAGS = { different: null, chance: "by chance", unknown: "unknown" };
const keyOf = (group: Group) => JSON.stringify([group.kind, group.node, group.text]);

export function WhatIf({
  file,
  view,
  onSelect,
  onSeek,
}: TuningProps & { onSeek?(agent: number, tick: number): void }) {
  const [agent, setAgent] = usePersistentState(`what if ${file}`, 0);
  const [reading, setReading] = useState(() => crypto.randomUUID());
  const [chosen, choose] = usePersistentState<string | null>(`what if group ${file}`, null);
  const [shown, keep] = useState<{ version: string; judged: WhatIfResult | null }>();
  const version = `${agent} ${reading} ${view.stamp}`;
  const answer = useQuery(
    file,
    version,
    async (signal) => ({
      version,
      judged: await getWhatIf({ file, text: view.text }, agent, reading, signal),
    }),
    shown?.judged?.is_live ? LIVE_DELAY_MS : 0,
  );
  if (answer.data && answer.data !== shown) keep(answer.data);
  const problem =
    answer.error && (view.faults.length ? "What-if waits until the faults are fixed." : answer.error);
  if (!shown)
    return <Notice title={problem ? "Nothing to judge" : "Reading the recording…"}>{problem}</Notice>;
  const { judged } = shown;
  if (!judged)
    return (
      <Notice title="No recording is open">
        Start the editor with <code>--recording run.db</code>, or open it from a running game, to see which of
        the recorded decisions each edit would have changed.
      </Notice>
    );

  const only = judged.groups.filter((group) => keyOf(group) === chosen);
  const pick = (group: Group) => {
    const address = addressOf(view, group.node);
    choose(only.includes(group) ? null : keyOf(group));
    if (address && group.node !== "#root") onSelect?.(address);
  };

  return (
    <div className="tool what-if" data-stale={shown.version !== version}>
      <div className="tool-side">
        {judged.disagreement && (
          <p className="tool-warning" role="alert">
            {judged.disagreement}
          </p>
        )}
        <p className="what-if-summary" role="status" data-tone={judged.different ? "changed" : undefined}>
          {judged.summary}
        </p>
        {!judged.decisions && judged.is_live && (
          <p className="what-if-note">A running game records the agents that are watched in the debugger.</p>
        )}
        <p className="what-if-note">{judged.caveat}</p>
        {judged.not_judged.length > 0 && (
          <p className="what-if-note" data-tone="warning">
            Not judged: {judged.not_judged.join(", ").replaceAll("`", "")}.
          </p>
        )}
        <ul aria-label="Differences">
          {judged.groups.map((group) => (
            <li key={keyOf(group)}>
              <button
                type="button"
                data-kind={group.kind}
                aria-pressed={only.includes(group)}
                onClick={() => pick(group)}
              >
                <i />
                <span className="grow">
                  {count(group.count)} of {count(judged.decisions)}: <strong>{group.text}</strong>
                  {group.node !== "#root" && !group.text.includes(group.where) && (
                    <span className="faint"> at {group.where.replaceAll("`", "")}</span>
                  )}
                </span>
                {TAGS[group.kind] && <span className="tag">{TAGS[group.kind]}</span>}
              </button>
            </li>
          ))}
        </ul>
      </div>
      <div className="tool-main">
        <div className="tool-bar">
          <select aria-label="Agent" value={agent} onChange={({ target }) => setAgent(Number(target.value))}>
            <option value={0}>Every agent</option>
            {judged.everyone.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
          {judged.is_live && (
            <button type="button" className="button" onClick={() => setReading(crypto.randomUUID())}>
              Catch up with the game
            </button>
          )}
          <span className="grow clip tool-note">
            {judged.recording}, {judged.is_partial ? "only " : ""}ticks {count(judged.first_tick)} to{" "}
            {count(judged.last_tick)}
          </span>
        </div>
        {problem && (
          <p className="tool-warning" role="alert">
            {problem}
          </p>
        )}
        <Differences judged={judged} groups={only.length ? only : judged.groups} onSeek={onSeek} />
      </div>
    </div>
  );
}
