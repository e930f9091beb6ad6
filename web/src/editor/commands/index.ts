/** One table of commands serves the keyboard, the menu, the toolbar and the help. */

import { SHARING } from "../sharing";
import { ADDING, DECLARING } from "./adding";
import { ARRANGING } from "./arranging";
import { CLIPBOARD } from "./clipboard";
import { CONNECTING } from "./connecting";
import { type Command, type CommandContext, type Point, perform } from "./context";
import { NAVIGATING } from "./navigating";
import { WRAPPING } from "./wrapping";

/** A field that commits when it is left, as a name does, is left first. */
function leaveField(): HTMLElement | undefined {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement && focused.matches("input, textarea"))) return undefined;
  focused.blur();
  return focused;
}

const onFile = (keys: string[], does: string, act: "save" | "undo" | "redo"): Command => ({
  group: "File",
  keys,
  does,
  isGlobal: true,
  isKeyOnly: true,
  offer:
    ({ store }) =>
    () => {
      const field = leaveField();
      store[act]();
      field?.focus();
    },
});

export function showMenu(context: CommandContext, at?: Point) {
  const choices = COMMANDS.filter((command) => !command.isKeyOnly && command.offer(context, 0)).map(
    (command) => ({
      label: command.does,
      group: command.group,
      keys: command.keys.slice(0, 1),
      take: () => perform(context, command),
    }),
  );
  context.prompt({ wants: "choice", title: "Commands", at, choices });
}

export const COMMANDS: Command[] = [
  ...ADDING,
  ...CONNECTING,
  ...CLIPBOARD,
  ...ARRANGING,
  ...WRAPPING,
  ...DECLARING,
  ...SHARING,
  ...NAVIGATING,
  onFile(["Mod+s"], "Save", "save"),
  onFile(["Mod+z"], "Undo", "undo"),
  onFile(["Mod+Shift+z", "Mod+y"], "Redo", "redo"),
  {
    group: "File",
    keys: ["Mod+k"],
    does: "All commands",
    isGlobal: true,
    isKeyOnly: true,
    offer: (context) => () => showMenu(context),
  },
];
