/** Lays the editor's panels out, and holds what they share besides the store. */

import { useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { flushSync } from "react-dom";
import { Help } from "../app/Help";
import { type Shortcut, useShortcuts } from "../app/shortcuts";
import { Notice, Panel } from "../ui/Panel";
import { Split } from "../ui/Split";
import { type AssetFile, valueAt } from "./api";
import { Banners } from "./Banners";
import { Bar } from "./Bar";
import { Board, FIT } from "./board/Board";
import { Gestures } from "./board/Gestures";
import { Start } from "./board/Start";
import { COMMANDS } from "./commands";
import { ADD_DEFINITION } from "./commands/adding";
import { type CommandContext, type PromptRequest, perform } from "./commands/context";
import { Files, heightOfFiles } from "./Files";
import { useHasUnapplied } from "./forms";
import { Inspector } from "./Inspector";
import { type Item, isKeyed, lineage } from "./items";
import { Outline } from "./Outline";
import { Prompt } from "./Prompt";
import { useProblems } from "./problems";
import { KeepStory, Stories, useStories, withMarks } from "./Stories";
import type { Store } from "./store";
import { type Tool, Tools } from "./Tools";
import { activeIn, useLiveAgent } from "./useLiveAgent";
import { useTypeAhead } from "./useTypeAhead";
import { titleOf } from "./wording";

const GONE = {
  name: "(gone)",
  kind: "asset",
  base: null,
  reads: [],
  revision: null,
  archetypes: [],
} satisfies Partial<AssetFile>;
const MOUSE: [string, string][] = [
  ["Drag a state's dot", "Add a transition"],
  ["Drag its label", "Redirect a transition"],
  ["Drag", "Nest, move or reorder"],
  ["Shift + click or drag", "Select several"],
  ["Double-click", "Rename, or add in the space"],
  ["Right-click", "All commands"],
];

export function Workbench({ store }: { store: Store }) {
  const { view, items, session, tool, question, isBusy, waitingCommands } = useSyncExternalStore(
    store.subscribe,
    () => store.now,
  );
  const { project, vocabulary, selected, opened } = store;
  const isDirty = useHasUnapplied() || store.isDirty;
  const file = project.entryOf(store.file) ?? { ...GONE, id: store.file };
  const stories = useStories(store, tool === "Stories");
  const problems = useProblems(store);
  const [prompted, setPrompted] = useState<{ request: PromptRequest; key: number } | null>(null);
  const [focus, setFocus] = useState<{ selector: string; file: string } | null>(null);
  const setTool = (tool: Tool) => project.set({ tool });
  const [inSandbox, setInSandbox] = useState<string[]>([]);
  const live = useLiveAgent(file);
  const [isHelping, setHelping] = useState(false);

  const context = useMemo((): CommandContext => {
    let prompts = 0;
    const prompt = (request: PromptRequest) => setPrompted({ request, key: ++prompts });
    // At once, so that the next key goes to the field.
    const inspect = (selector: string) => flushSync(() => setFocus({ selector, file: store.file }));
    return { store, vocabulary, prompt, inspect };
  }, [store, vocabulary]);

  const shortcuts: Shortcut[] = [
    ...COMMANDS.filter(({ keys }) => keys.length).map((command) => ({
      ...command,
      run: (which: number) => perform(context, command, which),
    })),
    { group: "File", keys: ["?"], does: "This help", run: () => setHelping(true) },
  ];
  useShortcuts(shortcuts);
  const isBehind = useTypeAhead(store) || waitingCommands > 0;

  useEffect(() => {
    document.title = `${isDirty ? "• " : ""}${file.name} · cunning editor`;
  }, [file.name, isDirty]);

  const name = `${valueAt(view.data, ["name"]) ?? file.name.replace(/^.*\/|\.\w+$/g, "")}`;
  const agent = tool === "Sandbox" ? undefined : live;
  const active = agent ? activeIn(agent) : inSandbox;
  const isRunning = (item: Item) => item.ids.some((id) => active.includes(id));
  const shared = {
    context,
    selected,
    problems: tool === "Stories" ? withMarks(problems, stories.data, items) : problems,
    isRunning,
  };
  return (
    <main
      className="app editor"
      aria-busy={(isBusy || isBehind) && !question}
      data-behind={isBehind}
      data-shared={view.used_by !== null}
    >
      <Bar {...{ session, file, store }} onHelp={() => setHelping(true)} />
      <Banners project={project} />
      {view.read_only && (
        <p className="editor-banner" role="alert" data-tone="danger">
          {view.read_only}
        </p>
      )}
      {view.caution && (
        <p className="editor-banner" role="note" data-tone="warning">
          {view.caution}
        </p>
      )}
      <Gestures context={context}>
        <Split
          label="Width of the inspector"
          direction="row"
          sized="second"
          initial="clamp(320px, 24%, 420px)"
        >
          <Split
            label="Height of the tools"
            direction="column"
            sized="second"
            initial={tool === "Problems" ? "140px" : "310px"}
          >
            <Split label="Width of the outline" direction="row" sized="first" initial="200px">
              <Split
                label="Height of the files"
                direction="column"
                sized="first"
                initial={`min(40%, ${heightOfFiles(session.files)}px)`}
              >
                <Files context={context} />
                <Outline {...shared} name={name} />
              </Split>
              <Panel
                label="Canvas"
                head={<Trail store={store} name={name} />}
                tools={
                  <>
                    <Origin store={store} />
                    {agent && (
                      <span className="tag" data-tone="active" title="What is lit is active in the game">
                        {agent.name}
                      </span>
                    )}
                  </>
                }
                canEnlarge
              >
                {opened ? (
                  <Board
                    key={store.file}
                    follows={tool === "Sandbox"}
                    {...shared}
                    opened={opened}
                    name={opened === items.root ? name : titleOf(opened)}
                  />
                ) : view.used_by ? (
                  <SharedStart context={context} />
                ) : view.data ? (
                  <Start context={context} />
                ) : (
                  <Notice title="This text cannot be read">
                    Fix it in a text editor, and it is shown at once.
                  </Notice>
                )}
              </Panel>
            </Split>
            <Tools
              key={store.file}
              {...{ store, problems, tool }}
              onTool={setTool}
              onActive={setInSandbox}
              failedStories={stories.data?.stories.filter(({ failure }) => failure).length}
              stories={<Stories store={store} report={stories} />}
              keepStory={<KeepStory context={context} />}
            />
          </Split>
          <Inspector
            key={store.file}
            {...{ context, selected, problems }}
            focus={focus?.file === store.file ? focus : null}
          />
        </Split>
      </Gestures>
      {prompted && (
        <Prompt
          key={prompted.key}
          context={context}
          request={prompted.request}
          onClose={() => setPrompted((now) => (now === prompted ? null : now))}
        />
      )}
      {isHelping && <Help shortcuts={[...shortcuts, FIT]} mouse={MOUSE} onClose={() => setHelping(false)} />}
    </main>
  );
}

/** Leads to the file that defines what is selected, or tells who uses a shared file. */
function Origin({ store }: { store: Store }) {
  const { project, selected, opened, now } = store;
  const item = selected.at(-1) ?? opened;
  const { origin } = item ?? {};
  if (item && origin)
    return (
      <button type="button" className="link clip" onClick={() => project.visit(origin, item.address)}>
        Defined in {project.nameOf(origin)}
      </button>
    );
  const users = now.view.used_by;
  return users && <span className="dim clip">Used by {users.join(", ") || "no asset yet"}</span>;
}

function SharedStart({ context }: { context: CommandContext }) {
  return (
    <div className="notice">
      <strong>A shared file holds definitions, inputs and blackboard entries</strong>
      <p>Choose one in the outline. An asset gets them all by including this file.</p>
      <button type="button" className="button" onClick={() => perform(context, ADD_DEFINITION)}>
        Add a definition
      </button>
    </div>
  );
}

/** The way from the root to what fills the canvas. */
function Trail({ store, name }: { store: Store; name: string }) {
  const { opened } = store;
  const steps = opened
    ? lineage(opened).filter((item) => isKeyed(item) || (item === opened && item.parent))
    : [];
  return (
    <nav className="editor-trail" aria-label="Opened">
      <button type="button" onClick={() => store.select([], ["root"])}>
        {name}
      </button>
      {steps.reverse().map((item) => (
        <button type="button" key={item.key} onClick={() => store.select([item.address], item.address)}>
          {titleOf(item)}
        </button>
      ))}
    </nav>
  );
}
