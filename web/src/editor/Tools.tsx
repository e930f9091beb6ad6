/** The panel below the canvas: problems, the tools for tuning, and the text that would be saved. */

import type { ReactNode } from "react";
import { go } from "../app/address";
import { Notice, Panel, Tabs } from "../ui/Panel";
import type { Item } from "./items";
import type { Problems } from "./problems";
import type { Store } from "./store";
import { Sandbox, Sweep, useFinishedText, WhatIf } from "./tuning";
import { pathOf } from "./wording";

const TOOLS = ["Problems", "Sandbox", "Sweep", "What if", "Stories", "YAML"] as const;

export type Tool = (typeof TOOLS)[number];

interface Props {
  store: Store;
  problems: Problems;
  tool: Tool;
  onTool(tool: Tool): void;
  onActive(ids: string[]): void;
  stories: ReactNode;
  failedStories: number | undefined;
  keepStory: ReactNode;
}

export function Tools({ store, problems, tool, onTool, onActive, stories, failedStories, keepStory }: Props) {
  const { view, selection } = store.now;
  const tuning = {
    file: store.file,
    view,
    address: selection.at(-1) ?? null,
    edit: store.edit,
    onSelect: store.reveal,
  };
  const finished = useFinishedText(store);
  const counts = { Problems: problems.all.length || undefined, Stories: failedStories || undefined };
  return (
    <Panel
      label="Tools"
      head={<Tabs names={TOOLS} current={tool} counts={counts} onChange={onTool} />}
      tools={tool === "Sandbox" && keepStory}
      canEnlarge
    >
      {tool === "Problems" ? (
        <ProblemList store={store} problems={problems} />
      ) : (
        <div className="panel-body" data-keeps-keys>
          {tool === "Sandbox" && <Sandbox {...tuning} {...{ finished, onActive, keepStory }} />}
          {tool === "Stories" && stories}
          {tool === "Sweep" && <Sweep {...tuning} />}
          {tool === "What if" && (
            <WhatIf {...tuning} onSeek={(agent, tick) => go({}, `#agent=${agent}&tick=${tick}`)} />
          )}
          {tool === "YAML" && <Source text={view.text} selected={store.selected} />}
        </div>
      )}
    </Panel>
  );
}

function ProblemList({ store, problems: { all, unchecked, isChecking } }: Pick<Props, "store" | "problems">) {
  if (!all.length) {
    if (store.now.view.faults.length) return <Notice title="Faults and findings will be listed here" />;
    const title = isChecking
      ? "It loads. Checking…"
      : unchecked.length
        ? "It loads"
        : "It loads, and the checker finds nothing";
    return <Notice title={title}>{unchecked.join(" ")}</Notice>;
  }
  const distinct = new Map(all.map((problem) => [`${problem.address} ${problem.message}`, problem]));
  return (
    <ul className="scroll editor-problems" data-checking={isChecking}>
      {[...distinct].map(([key, { tone, message, place, item, file }]) => (
        <li key={key}>
          <button
            type="button"
            onClick={() =>
              item ? store.reveal(item.address) : file ? store.project.visit(file) : store.select([])
            }
          >
            <span className="tag" data-tone={tone}>
              {tone === "danger" ? "fault" : "finding"}
            </span>
            <span className="grow">{message}</span>
            <span className="dim">{item && pathOf(item)}</span>
            <span className="faint">{place}</span>
          </button>
        </li>
      ))}
      {unchecked.map((sentence) => (
        <li key={sentence} className="faint">
          {sentence}
        </li>
      ))}
    </ul>
  );
}

const showLine = (line: HTMLElement | null) => line?.scrollIntoView({ block: "center" });

function Source({ text, selected }: { text: string; selected: Item[] }) {
  const marked = selected.map(({ line }) => line);
  return (
    <ol className="editor-source mono" tabIndex={-1}>
      {text.split(/\r\n?|\n/).map((line, index) => (
        <li
          // biome-ignore lint/suspicious/noArrayIndexKey: a line is known by its number
          key={index}
          ref={marked.at(-1) === index + 1 ? showLine : undefined}
          data-picked={marked.includes(index + 1)}
        >
          {line}
        </li>
      ))}
    </ol>
  );
}
