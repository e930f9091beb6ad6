/** The commands that join files: including a shared file, and moving a definition to one. */

import { type Command, type CommandContext, onlyOne } from "./commands/context";

const sharedFiles = ({ store }: CommandContext) =>
  store.now.session.files.filter(
    ({ id, kind, reads }) => kind === "shared" && id !== store.file && !reads.includes(store.file),
  );

export const INCLUDE: Command = {
  group: "Declare",
  keys: [],
  does: "Include a shared file",
  offer(context) {
    const { store } = context;
    const choices = sharedFiles(context)
      .filter(({ id }) => !store.project.entryOf(store.file)?.reads.includes(id))
      .map(({ id, name }) => ({ label: name, take: () => store.edit([{ do: "include", file: id }]) }));
    return choices.length > 0 && (() => context.prompt({ wants: "choice", title: "Include", choices }));
  },
};

const SHARE: Command = {
  group: "Declare",
  keys: [],
  does: "Move to a shared file",
  offer(context) {
    const item = onlyOne(context);
    if (!item || item.origin || !["define", "inputs", "blackboard"].includes(item.slot)) return undefined;
    const choices = sharedFiles(context).map(({ id, name }) => ({
      label: name,
      take: () => context.store.edit([{ do: "share", at: item.address, file: id }]),
    }));
    const text = "There is no shared file to move it to. Make one with the + above the files.";
    return () =>
      choices.length
        ? context.prompt({ wants: "choice", title: "Move to", choices })
        : context.store.say({ text, tone: "plain" });
  },
};

export const SHARING = [INCLUDE, SHARE];
