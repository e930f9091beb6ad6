/** The commands that move the selection and the view, and change nothing. */

import { type Item, isDrawable, isWithin, siblingsOf } from "../items";
import { pathOf, titleOf } from "../wording";
import { CONTROL, type Command, type CommandContext, onlyOne } from "./context";

const isStop = ({ kind }: Item) => kind !== "curve";

function stepFrom({ store }: CommandContext, step: number): Item | undefined {
  const { opened } = store;
  const from = store.selected.at(-1);
  const isOnCanvas = (item: Item) => opened !== undefined && isWithin(item, opened);
  const stops = store.now.items.all.filter(
    (item) => isStop(item) && isOnCanvas(item) === (!from || isOnCanvas(from)),
  );
  return from ? stops[stops.indexOf(from) + step] : stops[0];
}

const walk = (
  keys: string[],
  does: string,
  find: (context: CommandContext, which: number) => Item | null | undefined,
): Command => ({
  group: "Select",
  keys,
  does,
  isKeyOnly: true,
  offer(context, which) {
    const item = find(context, which);
    return item && (() => context.store.reveal(item.address));
  },
});

/** What "open" leads to: the definition that a part uses, or the part itself, in the file that defines it. */
export const OPEN: Command = {
  group: "Select",
  keys: ["o"],
  does: "Open it alone, or its definition",
  offer(context) {
    const { store } = context;
    const item = onlyOne(context);
    const shown = item?.use ? store.now.items.at(["define", item.use]) : item;
    const origin = shown?.origin;
    if (shown && origin) return () => store.project.visit(origin, shown.address);
    return (
      shown &&
      isDrawable(shown) &&
      shown !== store.opened &&
      (() => store.select([shown.address], shown.address))
    );
  },
};

export const NAVIGATING: Command[] = [
  walk(["ArrowUp", "ArrowDown"], "Previous or next part", (context, which) =>
    stepFrom(context, which ? 1 : -1),
  ),
  walk(["ArrowLeft", "ArrowRight"], "Outer or inner part", (context, which) =>
    which ? onlyOne(context)?.children.find(isStop) : onlyOne(context)?.parent,
  ),
  {
    group: "Select",
    keys: ["Shift+ArrowUp", "Shift+ArrowDown"],
    does: "Select a sibling too",
    isKeyOnly: true,
    offer({ store }, which) {
      const last = store.selected.at(-1);
      const siblings = last ? siblingsOf(store.now.items, last) : [];
      const next = last && siblings[siblings.indexOf(last) + (which ? 1 : -1)];
      return next && (() => store.toggle(store.selected.includes(next) ? last : next));
    },
  },
  {
    group: "Select",
    keys: ["Enter"],
    does: "Go to the inspector",
    isKeyOnly: true,
    offer: (context) => () => context.inspect(CONTROL),
  },
  {
    group: "Select",
    keys: ["Escape"],
    does: "Leave a field; select nothing",
    isKeyOnly: true,
    offer:
      ({ store }) =>
      () =>
        store.select([]),
  },
  OPEN,
  {
    group: "Select",
    keys: ["Shift+o"],
    does: "Back out of what is open",
    offer({ store }) {
      const { opened, now } = store;
      const outer = opened?.parent ?? now.items.root;
      return (
        opened &&
        outer &&
        outer !== opened &&
        (() => store.select(opened.parent ? [opened.address] : [], outer.address))
      );
    },
  },
  {
    group: "Select",
    keys: ["/"],
    does: "Find a part",
    offer: (context) => () => {
      const choices = context.store.now.items.all.filter(isStop).map((item) => ({
        label: titleOf(item),
        detail: [item.kind, item.parent && pathOf(item.parent)].filter(Boolean).join(" in "),
        take: () => context.store.reveal(item.address),
      }));
      context.prompt({ wants: "choice", title: "Find a part", choices });
    },
  },
];
