/** The whole asset as a list: its states and behaviors, definitions, inputs, blackboard and rules. */

import { Icon, type IconName } from "../graph/Icon";
import { IconButton } from "../ui/Icon";
import { Panel } from "../ui/Panel";
import { ADD_DEFINITION, ADD_ENTRY, ADD_INPUT, ADD_RULE } from "./commands/adding";
import { type Command, type CommandContext, perform } from "./commands/context";
import { hasStates, type Item, isKeyed, isMapping, siblingsOf } from "./items";
import type { Problems } from "./problems";
import { titleOf, words } from "./wording";

interface Props {
  context: CommandContext;
  name: string;
  selected: Item[];
  problems: Problems;
  isRunning(item: Item): boolean;
}

const SECTIONS: [string, string, Command][] = [
  ["Inputs", "inputs", ADD_INPUT],
  ["Blackboard", "blackboard", ADD_ENTRY],
  ["Definitions", "define", ADD_DEFINITION],
  ["Rules", "rules", ADD_RULE],
];

const ICONS: Record<string, IconName> = {
  history: "history",
  behavior: "bars",
  utility: "bars",
  rule: "check",
  input: "sequence",
  entry: "stop",
};

/** The states and behaviors next inside an item, through any nodes between. */
const namedIn = (item: Item): Item[] =>
  item.children.flatMap((child) => (isKeyed(child) ? [child] : namedIn(child)));

function noteOn({ kind, value, line, origin, address }: Item): string {
  if (kind !== "input" && kind !== "entry")
    return !origin ? "" : line !== null ? "changed" : address[0] === "define" ? "shared" : "inherited";
  return words(isMapping(value) ? (value.default ?? value.type) : value);
}

export const showRow = (row: HTMLElement | null) => row?.scrollIntoView({ block: "nearest" });

export function Outline({ context, name, selected, problems, isRunning }: Props) {
  const { items } = context.store.now;

  function rowsOf(item: Item, depth: number) {
    const inner = namedIn(item);
    const [problem] = problems
      .within(item)
      .filter((each) => each.tone !== "plain" || each.item === item)
      .filter((each) => !inner.some((child) => problems.within(child).includes(each)));
    const icon = hasStates(item) ? "machine" : ICONS[item.kind === "node" ? item.name : item.kind];
    return (
      <li key={item.key}>
        <button
          type="button"
          ref={item === selected.at(-1) ? showRow : undefined}
          tabIndex={-1}
          style={{ paddingLeft: 10 + depth * 12 }}
          data-item={item.key}
          data-picked={selected.includes(item)}
          data-running={isRunning(item)}
          title={problem?.message ?? titleOf(item)}
        >
          <Icon name={icon ?? (item.kind === "node" ? "action" : "dot")} />
          <span className="clip">{item === items.root ? name : titleOf(item)}</span>
          <span className="clip grow faint">{noteOn(item)}</span>
          {problem && (
            <span className="tag" data-tone={problem.tone}>
              {problem.tone === "plain" ? "no story" : "!"}
            </span>
          )}
        </button>
        {inner.length > 0 && <ul>{inner.map((child) => rowsOf(child, depth + 1))}</ul>}
      </li>
    );
  }

  return (
    <Panel label="Outline">
      <nav className="scroll editor-outline">
        <ul>{items.root && rowsOf(items.root, 0)}</ul>
        {SECTIONS.map(([title, slot, command]) => {
          const first = items.all.find((item) => item.slot === slot && !item.parent);
          return (
            <section key={slot} aria-label={title}>
              <h3 className="section">
                <span className="grow">{title}</span>
                <IconButton icon="plus" label={command.does} onClick={() => perform(context, command)} />
              </h3>
              <ul>{first && siblingsOf(items, first).map((item) => rowsOf(item, 0))}</ul>
            </section>
          );
        })}
      </nav>
    </Panel>
  );
}
