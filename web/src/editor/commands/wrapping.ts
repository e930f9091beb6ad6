/** The commands that put parts inside a new node or definition, and take a node away from around one. */

import type { Edit } from "../api";
import { controlsOf, firstSentence, itemOf, kindsOf, schemaOf } from "../forms/schema";
import { type Item, isKeyed, nameOf, siblingsOf } from "../items";
import { isChooser, namesAt } from "../places";
import { titleOf } from "../wording";
import { type Command, type CommandContext, inField, make, onlyOne } from "./context";

type Nodes = [Item, ...Item[]];

/** The selection in written order, if it is nodes of one list. */
function selectedNodes({ store }: CommandContext): Nodes | undefined {
  const { selected } = store;
  const siblings = selected[0]?.kind === "node" ? siblingsOf(store.now.items, selected[0]) : [];
  const [first, ...others] = siblings.filter((item) => selected.includes(item));
  const isWhole = others.length + 1 === selected.length && !(others.length && first?.slot === "define");
  return first && isWhole ? [first, ...others] : undefined;
}

/** Puts them all in a new composite, which takes the place of the first. */
function gathered([first, ...others]: Nodes, kind: string): Edit[] {
  const [at, ...also] = others.map(({ address }) => address);
  const moves: Edit[] = at ? [{ do: "move", at, also, to: [...first.address, kind] }] : [];
  return [{ do: "wrap", at: first.address, kind }, ...moves];
}

const asOne = (nodes: Nodes) => (nodes.length > 1 ? gathered(nodes, "sequence") : []);

function wrap(context: CommandContext, nodes: Nodes) {
  const schema = schemaOf(context.vocabulary);
  const at = nodes[0].address;
  const choices = kindsOf(schema).flatMap(([kind, definition]) => {
    const [field, control] = controlsOf(definition).find(([, each]) => itemOf(each).is === "node") ?? [];
    if (field !== "do" && field !== "then") return [];
    const isComposite = control?.is === "list" && !schema["x-form"].actions.includes(kind) && field === "do";
    const edits: Edit[] = isComposite ? gathered(nodes, kind) : [...asOne(nodes), { do: "wrap", at, kind }];
    const wanted = definition["x-form"].required?.find((word) => word !== field);
    const take = async () => {
      const hasMovedOn = context.store.watchSelection();
      if (!(await context.store.edit(edits)) || hasMovedOn()) return;
      context.store.reveal(at);
      if (wanted) context.inspect(inField(wanted));
    };
    return { label: kind, detail: firstSentence(definition.description), take };
  });
  context.prompt({ wants: "choice", title: `Wrap ${nodes.map(titleOf).join(", ")} in`, choices });
}

const isWrapper = (node: Item | null | undefined) =>
  node?.kind === "node" &&
  !isChooser(node) &&
  node.children.length === 1 &&
  node.children[0]?.kind === "node";

export const WRAPPING: Command[] = [
  {
    group: "Arrange",
    keys: ["w"],
    does: "Wrap in another node",
    button: "Wrap",
    offer(context) {
      const nodes = selectedNodes(context);
      return nodes && (() => wrap(context, nodes));
    },
  },
  {
    group: "Arrange",
    keys: ["Shift+w"],
    does: "Unwrap: replace a node by its only child",
    button: "Unwrap",
    offer(context) {
      const selected = onlyOne(context);
      const wrapper = [selected, selected?.parent].find(isWrapper);
      return wrapper && (() => make(context, [{ do: "unwrap", at: wrapper.address }]));
    },
  },
  {
    group: "Arrange",
    keys: ["l"],
    does: "Lift into a definition",
    button: "Lift",
    offer(context) {
      const nodes = selectedNodes(context);
      const item = nodes?.[0] ?? onlyOne(context);
      if (!item?.parent || item.kind === "history") return undefined;
      const taken = namesAt(context.store.now.items, ["define"]);
      const answer = (name: string) =>
        make(context, [...(nodes ? asOne(nodes) : []), { do: "lift", at: item.address, name }]);
      const initial = isKeyed(item) ? nameOf(item) : "";
      return () => context.prompt({ wants: "name", title: "Name of the definition", initial, taken, answer });
    },
  },
];
