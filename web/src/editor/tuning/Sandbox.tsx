/** The brain, run with no game: the user sets its inputs, sends it messages and ends its actions. */

import { useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import { Icon, IconButton } from "../../ui/Icon";
import { Notice } from "../../ui/Panel";
import { pairs, paths } from "../../words";
import type { SandboxState } from "./api";
import { NumberBox, parsed, ValueControls } from "./Controls";
import type { TuningProps } from "./props";
import { Runner } from "./runner";
import type { Finished } from "./useFinishedText";
import "./sandbox.css";

const SPEEDS = [0.25, 1, 4];
const TONES: Record<string, string> = {
  enter: "active",
  transition: "changed",
  message: "message",
  error: "danger",
};

export function Sandbox({
  file,
  view,
  finished,
  onActive,
}: TuningProps & { finished: Finished; onActive?(ids: string[]): void }) {
  const runner = Runner.of(file);
  const { state, pending, problem, isPlaying, hasUnseenValues, speed, endsActions, seconds } =
    useSyncExternalStore(runner.subscribe, () => runner.now);
  useEffect(() => runner.follow(finished.draft), [runner, finished]);

  const tell = useEffectEvent((ids: string[]) => onActive?.(ids));
  const running = JSON.stringify(state?.running ?? []);
  useEffect(() => tell(JSON.parse(running)), [running]);
  useEffect(() => () => tell([]), []);

  if (!state)
    return (
      problem && (
        <Notice title="Nothing to run yet">
          {view.faults.length ? "The sandbox starts when the faults are fixed." : problem}
        </Notice>
      )
    );
  const warning =
    problem ?? (state.is_outdated ? "The text has faults, so the brain runs on as it was." : null);
  // An action ends in one tick, and what follows from that is decided in the next.
  const finish = (id: string, failed: boolean) => runner.request({ finish: id, failed, ticks: 2 });

  return (
    <div className="tool sandbox">
      <div className="tool-main">
        <div className="tool-bar">
          <button
            type="button"
            className="button sandbox-play"
            aria-pressed={isPlaying}
            onClick={() => runner.play(!isPlaying)}
          >
            <Icon name={isPlaying ? "pause" : "play"} />
            {isPlaying ? "Pause" : "Play"}
          </button>
          <IconButton icon="step" label="Step one tick" onClick={() => runner.request({ ticks: 1 })} />
          <button
            type="button"
            className="button"
            title="Run one second"
            onClick={() => runner.request({ ticks: 60 })}
          >
            +1 s
          </button>
          <IconButton icon="first" label="Restart" onClick={() => runner.request({ restart: true })} />
          <select
            aria-label="Speed"
            value={speed}
            onChange={({ target }) => runner.change({ speed: Number(target.value) })}
          >
            {SPEEDS.map((each) => (
              <option key={each} value={each}>
                {each}×
              </option>
            ))}
          </select>
          <span className="dim sandbox-clock" title={`Tick ${state.tick}`}>
            {state.now.toFixed(2)} s
          </span>
          <output className="grow clip sandbox-active" aria-label="Active">
            {paths(state.active)}
          </output>
          {finished.view !== view && <span className="tag sandbox-waiting">Enter applies what you type</span>}
          {hasUnseenValues && !isPlaying && (
            <span className="tag" data-tone="warning" role="note">
              Paused: play or step to see the effect
            </span>
          )}
        </div>
        {warning && (
          <p className="tool-warning" role="alert">
            {warning}
          </p>
        )}
        <div className="sandbox-columns">
          <div className="scroll">
            <section aria-label="Running actions">
              <h3 className="section">Running actions</h3>
              {state.actions.map(({ id, name, arguments: given }) => (
                <div key={id} className="sandbox-row">
                  <span className="grow clip" title={`${name}(${pairs(given, ": ")})`}>
                    {name} <span className="faint">{pairs(given, ": ")}</span>
                  </span>
                  <button
                    type="button"
                    className="button"
                    aria-label={`Succeed ${name}`}
                    onClick={() => finish(id, false)}
                  >
                    Succeed
                  </button>
                  <button
                    type="button"
                    className="button"
                    aria-label={`Fail ${name}`}
                    onClick={() => finish(id, true)}
                  >
                    Fail
                  </button>
                </div>
              ))}
              {!state.actions.length && <p className="sandbox-row faint">None</p>}
              <div className="sandbox-row dim">
                <label>
                  <input
                    type="checkbox"
                    checked={endsActions}
                    onChange={({ target }) => runner.change({ endsActions: target.checked })}
                  />
                  Succeed by themselves after
                </label>
                <NumberBox
                  label="Seconds that an action lasts"
                  value={seconds}
                  step={0.1}
                  onChange={(seconds) => runner.change({ seconds })}
                />
                s
              </div>
            </section>
            <Messages
              names={state.messages}
              send={(send, data) => runner.request({ send, data: data ? parsed(data) : null, ticks: 1 })}
            />
          </div>
          <Events events={state.events} />
        </div>
      </div>
      <div className="tool-side">
        <ValueControls
          controls={state.controls}
          pending={pending}
          onChange={(name, value) => runner.set(name, value)}
        />
        {!state.controls.length && <p className="sandbox-row faint">This brain has no inputs.</p>}
      </div>
    </div>
  );
}

function Messages({ names, send }: { names: string[]; send(name: string, data: string): void }) {
  const [name, setName] = useState("");
  const [data, setData] = useState("");
  return (
    <section aria-label="Messages">
      <h3 className="section">Send a message</h3>
      {names.length > 0 && (
        <div className="sandbox-row sandbox-messages">
          {names.map((each) => (
            <button key={each} type="button" className="button" onClick={() => send(each, data)}>
              {each}
            </button>
          ))}
        </div>
      )}
      <form
        className="sandbox-row"
        onSubmit={(event) => {
          event.preventDefault();
          send(name.trim(), data);
        }}
      >
        <input
          className="grow"
          aria-label="Another message"
          placeholder="Another message"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <input
          className="grow mono"
          aria-label="Data"
          placeholder="Data, as JSON"
          value={data}
          onChange={({ target }) => setData(target.value)}
        />
        <button type="submit" className="button" disabled={!name.trim()}>
          Send
        </button>
      </form>
    </section>
  );
}

function Events({ events }: Pick<SandboxState, "events">) {
  return (
    <section className="scroll sandbox-events" aria-label="Events">
      <h3 className="section">Events, latest first</h3>
      <ol>
        {[...events].reverse().map(({ number, now, kind, name, detail }) => (
          <li key={number} data-tone={TONES[kind]}>
            <span className="faint">{now.toFixed(2)}</span>
            <span>{kind}</span>
            <span>
              {name.replace(" -> ", " → ")} {kind !== "transition" && <span className="faint">{detail}</span>}
            </span>
          </li>
        ))}
      </ol>
    </section>
  );
}
