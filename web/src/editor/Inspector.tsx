/** The form of what is selected, or of the asset when nothing is. */

import { useLayoutEffect, useRef } from "react";
import { Notice, Panel } from "../ui/Panel";
import { several } from "../words";
import type { Address } from "./api";
import type { CommandContext } from "./commands/context";
import { Form } from "./forms";
import type { Item } from "./items";
import type { Problems } from "./problems";
import { pathOf, titleOf } from "./wording";

interface Props {
  context: CommandContext;
  selected: Item[];
  problems: Problems;
  /** The control to move the keyboard to. Each new object moves it once. */
  focus: { selector: string } | null;
}

export function Inspector({ context: { store, vocabulary }, selected, problems, focus }: Props) {
  const body = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const control = focus && body.current?.querySelector<HTMLElement>(focus.selector);
    control?.focus();
    if (control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement) control.select();
  }, [focus]);

  /** The form offers a part that it has just added, before the store has it. */
  async function goTo(address: Address) {
    const hasMovedOn = store.watchSelection();
    if (!store.now.items.at(address)) await store.settled();
    if (hasMovedOn()) return;
    const origin = address[0] === "define" && store.now.items.at(address)?.origin;
    if (origin) store.project.visit(origin, address);
    else store.reveal(address);
  }

  const [item, ...others] = selected;
  const findings = item ? problems.on(item).filter(({ tone }) => tone === "warning") : [];
  const head = (
    <>
      <h2 className="panel-title clip" title={item && pathOf(item)}>
        {others.length
          ? several(selected.length, "part")
          : item
            ? headingOf(item)
            : store.now.view.used_by
              ? "Shared file"
              : "Asset"}
      </h2>
      {item && !others.length && (
        <span className="tag">{item.slot === "define" ? `defined ${item.kind}` : item.kind}</span>
      )}
    </>
  );
  return (
    <Panel label="Inspector" head={head}>
      {others.length ? (
        <Notice title={selected.map(titleOf).join(", ")}>
          Right-click them to see what can be done with them together.
        </Notice>
      ) : (
        <div className="scroll" ref={body} data-keeps-keys>
          <Form
            {...{ vocabulary, file: store.file, view: store.now.view, edit: store.edit }}
            address={item?.address ?? []}
            onSelect={goTo}
          />
        </div>
      )}
      {findings.map(({ message }) => (
        <p key={message} className="editor-finding" data-tone="warning">
          {message}
        </p>
      ))}
    </Panel>
  );
}

function headingOf(item: Item): string {
  if (item.kind !== "transition" || !item.parent) return titleOf(item);
  const source = { any: "Any state", initial: "Start" }[item.slot] ?? titleOf(item.parent);
  return `${source} ${titleOf(item)}`;
}
