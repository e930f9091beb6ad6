/** Lays the editor's panels out, and holds what they share besides the store. */

import { useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { flushSync } from "react-dom";
import { Help } from "../app/Help";
import { type Shortcut, useShortcuts } from "../app/shortcuts";
import { Notice, Panel } from "../ui/Panel";
import { Split } from "../ui/Split";
import { type AssetFile, type EditorSession, type Vocabulary, valueAt } from "./api";
import { Bar } from "./Bar";
import { Board, FIT } from "./board/Board";
import { Gestures } from "./board/Gestures";
import { Start } from "./board/Start";
import { Conflict } from "./Conflict";
import { COMMANDS } from "./commands";
import { type CommandContext, type PromptRequest, perform } from "./commands/context";
import { Inspector } from "./Inspector";
import { type Item, isKeyed, lineage } from "./items";
import { Outline } from "./Outline";
import { Prompt } from "./Prompt";
import { useProblems } from "./problems";
import type { Store } from "./store";
import { type Tool, Tools } from "./Tools";
import { activeIn, useLiveAgent } from "./useLiveAgent";
import { useTypeAhead } from "./useTypeAhead";
import { titleOf } from "./wording";

interface Props {
  session: EditorSession;
  file: AssetFile;
  store: Store;
  vocabulary: Vocabulary;
}

const WATCH_MS = 1000;
const MOUSE: [string, string][] = [
  ["Drag a state's dot", "Add a transition"],
  ["Drag its label", "Redirect a transition"],
  ["Drag", "Nest, move or reorder"],
  ["Shift + click or drag", "Select several"],
  ["Double-click", "Rename, or add in the space"],
  ["Right-click", "All commands"],
];

export function Workbench({ session, file, store, vocabulary }: Props) {
  const { view, items, conflict, isBusy } = useSyncExternalStore(store.subscribe, () => store.now);
  const { selected, opened, isDirty } = store;
  const problems = useProblems(store.file, view, items);
  const [prompted, setPrompted] = useState<{ request: PromptRequest; key: number } | null>(null);
  const [focus, setFocus] = useState<{ selector: string } | null>(null);
  const [tool, setTool] = useState<Tool>("Problems");
  const [inSandbox, setInSandbox] = useState<string[]>([]);
  const live = useLiveAgent(file);
  const [isHelping, setHelping] = useState(false);

  const context = useMemo((): CommandContext => {
    let prompts = 0;
    const prompt = (request: PromptRequest) => setPrompted({ request, key: ++prompts });
    // At once, so that the next key goes to the field.
    const inspect = (selector: string) => flushSync(() => setFocus({ selector }));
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
  const isBehind = useTypeAhead(store);

  useEffect(() => {
    const timer = setInterval(() => store.watch(), WATCH_MS);
    return () => clearInterval(timer);
  }, [store]);

  useEffect(() => {
    document.title = `${isDirty ? "• " : ""}${file.name} · cunning editor`;
  }, [file.name, isDirty]);

  const name = `${valueAt(view.data, ["name"]) ?? file.name.replace(/\.\w+$/, "")}`;
  const agent = tool === "Sandbox" ? undefined : live;
  const active = agent ? activeIn(agent) : inSandbox;
  const isRunning = (item: Item) => item.ids.some((id) => active.includes(id));
  const shared = { context, selected, problems, isRunning };
  return (
    <main className="app editor" aria-busy={isBusy || isBehind} data-behind={isBehind}>
      <Bar {...{ session, file, store }} onHelp={() => setHelping(true)} />
      {conflict && <Conflict store={store} name={file.name} disk={conflict} />}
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
              <Outline {...shared} name={name} />
              <Panel
                label="Canvas"
                head={<Trail store={store} name={name} />}
                tools={
                  agent && (
                    <span className="tag" data-tone="active" title="What is lit is active in the game">
                      {agent.name}
                    </span>
                  )
                }
                canEnlarge
              >
                {opened ? (
                  <Board
                    follows={tool === "Sandbox"}
                    {...shared}
                    opened={opened}
                    name={opened === items.root ? name : titleOf(opened)}
                  />
                ) : view.data ? (
                  <Start context={context} />
                ) : (
                  <Notice title="This text cannot be read">
                    Fix it in a text editor, and it is shown at once.
                  </Notice>
                )}
              </Panel>
            </Split>
            <Tools {...{ store, problems, tool }} onTool={setTool} onActive={setInSandbox} />
          </Split>
          <Inspector {...{ context, selected, problems, focus }} />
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
