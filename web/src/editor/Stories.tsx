/** The stories about a file: which fail, what none reaches, and keeping a sandbox's run as one more. */

import { useState } from "react";
import { Notice } from "../ui/Panel";
import { type Answer, useQuery } from "../useQuery";
import { getStories, keepStory, type StoryReport, type StoryResult } from "./api";
import type { CommandContext } from "./commands/context";
import type { Items } from "./items";
import { listOf, type Problems, problemOf, useRested } from "./problems";
import type { Store } from "./store";
import { Runner } from "./tuning/runner";

/** Stories may run the game's code, so they wait to be asked for. From then on they are played at each pause. */
export function useStories({ file, now: { view, version } }: Store, isShown: boolean): Answer<StoryReport> {
  const [isWanted, setWanted] = useState(false);
  if (isShown && !isWanted) setWanted(true);
  const rested = useRested(version, true);
  const answer = useQuery(isWanted ? file : null, rested, async (signal) => ({
    version,
    ...(await getStories({ file, text: view.text }, signal)),
  }));
  return { ...answer, isOld: answer.data?.version !== version };
}

/** What the graph and the outline show. */
export function withMarks(problems: Problems, report: StoryReport | undefined, items: Items): Problems {
  if (!report) return problems;
  const failures = report.stories.flatMap(({ name, active, failure }) =>
    active.map((address) =>
      problemOf(items, "danger", { address, message: `"${name}" fails here: ${failure}` }),
    ),
  );
  const unreached = report.unreached.map(({ address }) =>
    problemOf(items, "plain", { address, message: "No story reaches this" }),
  );
  const faults = problems.all.filter(({ tone }) => tone === "danger");
  return { ...problems, ...listOf([...faults, ...failures, ...unreached]) };
}

export function Stories({
  store,
  report: { data, error, isOld },
}: {
  store: Store;
  report: Answer<StoryReport>;
}) {
  if (!data) return <Notice title={error ? "The stories cannot be played" : "Playing…"}>{error}</Notice>;
  const { stories, faults, reached, unreached } = data;
  const { session } = store.now;
  if (!stories.length && !faults.length)
    return (
      <Notice title={`No story in ${session.folder} is about this file`}>
        Try it in the sandbox, and choose Keep as story. If you have stories elsewhere, open a folder that
        holds both.
      </Notice>
    );
  const failed = stories.filter(({ failure }) => failure);
  return (
    <div className="editor-stories" data-old={isOld}>
      <section className="scroll" aria-label="Stories">
        <h3 className="section">
          {stories.length - failed.length} passed, {failed.length} failed
          {session.live && ", with none of the game's code"}
        </h3>
        {faults.map((fault) => (
          <p key={fault} data-tone="danger" role="alert">
            {fault}
          </p>
        ))}
        {[...failed, ...stories.filter(({ failure }) => !failure)].map((story) => (
          <Story key={`${story.file} ${story.name}`} store={store} story={story} />
        ))}
      </section>
      <section className="scroll" aria-label="Not reached">
        <h3 className="section">{reached && `Reached ${reached}`}</h3>
        {unreached.length > 0 && (
          <p className="dim">No story reaches these, which are dashed in the graph:</p>
        )}
        {unreached.map(({ address, message }) => (
          <button type="button" key={`${address}`} onClick={() => store.reveal(address)}>
            {message.replace(" -> ", " → ")}
          </button>
        ))}
      </section>
    </div>
  );
}

function Story({ store, story }: { store: Store; story: StoryResult }) {
  const { name, file, lines, failure, failed_line, explanation, active } = story;
  return (
    <details>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a control */}
      <summary onClick={() => active[0] && store.reveal(active[0])}>
        <span className="tag" data-tone={failure ? "danger" : "active"}>
          {failure ? "failed" : "passed"}
        </span>
        <span className="grow">
          {name} {failure && <span className="dim editor-failure">{failure}</span>}
        </span>
        <span className="faint">{store.project.nameOf(file)}</span>
      </summary>
      <pre className="mono">
        {lines.map((line, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a line is known by its number
          <div key={index} data-failed={index === failed_line}>
            {line}
          </div>
        ))}
      </pre>
      {failure && <pre className="mono dim">{explanation.join("\n")}</pre>}
    </details>
  );
}

export function KeepStory({ context: { store, prompt } }: { context: CommandContext }) {
  const runner = Runner.of(store.file);
  const answer = (name: string) =>
    store.project.add(
      async () => {
        runner.play(false);
        await runner.settled();
        return keepStory({ file: store.file, text: store.now.view.text }, runner.id, name);
      },
      (file) => `The story is in ${file}, not saved yet.`,
    );
  return (
    <button
      type="button"
      className="button"
      title="Keep this run, from its last restart, as a test"
      onClick={({ clientX: x, clientY: y }) => {
        runner.play(false);
        prompt({ wants: "name", title: "What does this story show?", at: { x, y }, taken: [], answer });
      }}
    >
      Keep as story
    </button>
  );
}
