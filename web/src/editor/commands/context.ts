/** What a command works with, and what it is. */

import type { Shortcut } from "../../app/shortcuts";
import type { Data, Edit, Vocabulary } from "../api";
import { type Item, isWithin } from "../items";
import type { Store } from "../store";

export interface Choice {
  label: string;
  detail?: string;
  /** A line is drawn between groups. */
  group?: string;
  keys?: string[];
  take(): void;
}

export interface Point {
  x: number;
  y: number;
}

/** Without `at`, it is asked beside the selection. */
export type PromptRequest = { title: string; at?: Point } & (
  | { wants: "name"; initial?: string; taken: string[]; answer(name: string): void }
  | { wants: "choice"; choices: Choice[] }
  | { wants: "node"; isStep?: boolean; answer(node: Data): void }
);

export interface CommandContext {
  store: Store;
  vocabulary: Vocabulary;
  prompt(request: PromptRequest): void;
  /** Moves the keyboard to the inspector's first control that matches a CSS selector, if one does. */
  inspect(selector: string): void;
}

export interface Command extends Omit<Shortcut, "run"> {
  /** Its word in the canvas's toolbar, if it is there. */
  button?: string;
  /** Whether it is left out of the menu. */
  isKeyOnly?: boolean;
  /** What it would do now, given the index of its key. Nothing if it does not apply to the selection. */
  offer(context: CommandContext, which: number): (() => unknown) | undefined | null | false;
}

export const CONTROL = ".form :is(input, select, textarea)";

export const inField = (word: string) => `[data-field=${word}] :is(input, select, textarea)`;

/** What most commands are about: the last part selected on the canvas, or else the one that fills it. */
export function subjectOf({ store: { selected, opened } }: CommandContext): Item | undefined {
  return opened && (selected.findLast((item) => isWithin(item, opened)) ?? opened);
}

export const onlyOne = ({ store }: CommandContext) =>
  store.selected.length === 1 ? store.selected[0] : undefined;

/** The selection, if all of it is states of a layer. */
export function selectedStates({ store }: CommandContext): Item[] | undefined {
  const { selected } = store;
  return selected.length && selected.every(({ slot }) => slot === "states") ? selected : undefined;
}

/** The selection in written order, without what is inside another part of it. */
export function wholeSelection({ store: { selected, now } }: CommandContext): Item[] {
  const isOutermost = (item: Item) => !selected.some((other) => other !== item && isWithin(item, other));
  return now.items.all.filter((item) => selected.includes(item) && isOutermost(item));
}

/** Makes something, selects it, and goes on to the field that the user will want next. */
export async function make(context: CommandContext, edits: Edit[], next?: string): Promise<void> {
  const hasMovedOn = context.store.watchSelection();
  const isMade = await context.store.edit(edits, { selects: true });
  if (isMade && next && !hasMovedOn()) context.inspect(next);
}

/** Each press of a key works on what the one before it left, however fast they come. */
export async function perform(context: CommandContext, command: Command, which = 0): Promise<void> {
  const { project } = context.store;
  const count = (change: number) =>
    command.isGlobal || project.set({ waitingCommands: project.now.waitingCommands + change });
  while (project.now.isBusy) {
    count(1);
    await project.settled();
    count(-1);
  }
  const action = context.store.now.view.data && command.offer(context, which);
  if (action) action();
  else if (!command.isKeyOnly)
    context.store.say({ text: `"${command.does}" does not apply to what is selected.`, tone: "plain" });
}
