/** The inspector's form for any part of an asset. All that it knows of nodes and actions comes from the schema. */

import { type FocusEvent, useId, useRef, useState } from "react";
import { type Edit, sameAddress, valueAt, type WrittenPart } from "../api";
import { faultsOf } from "../problems";
import { FormContext, useForm } from "./context";
import { Fields, PartFields } from "./Fields";
import { NameBox } from "./NameBox";
import { KindPicker, NodeFields } from "./NodeFields";
import type { FormProps } from "./props";
import { Row } from "./Row";
import { definitionOfPart, firstSentence, kindOf, schemaOf } from "./schema";
import { byKey, type Slot, slotAt, wordOf } from "./slots";
import { followed, usePendingEdits } from "./usePendingEdits";
import "./forms.css";

const KEYED = ["state", "history", "behavior", "input", "entry"];

export function Form(props: FormProps) {
  // Another part gets fresh fields. One that this form has renamed keeps them, and with them the focus.
  const [part, setPart] = useState({ key: 0, addresses: [props.address] });
  if (!part.addresses.some((address) => sameAddress(address, props.address)))
    setPart({ key: part.key + 1, addresses: [props.address] });
  else if (part.addresses.length > 1 && sameAddress(part.addresses.at(-1) ?? [], props.address))
    setPart({ ...part, addresses: [props.address] });
  const onRename = (edit: Edit) =>
    setPart((now) => {
      if (now.key !== part.key) return now;
      return { ...now, addresses: [...now.addresses, followed(now.addresses.at(-1) ?? [], edit)] };
    });
  return <PartForm key={`${props.file} ${part.key}`} props={props} onRename={onRename} />;
}

function PartForm({ props, onRename }: { props: FormProps; onRename(edit: Edit): void }) {
  const ahead = usePendingEdits(props);
  const [help, setHelp] = useState("");
  const isTabbing = useRef(false);
  const { view, vocabulary } = props;
  const part = view.parts.find(({ address }) => sameAddress(address, props.address));
  const own = view.faults.filter(({ file, address }) => file === null || address.length > 0);
  const slot = slotAt(valueAt(ahead.data, ahead.address), ahead.address, part ? own : faultsOf(view));

  function edit(change: Edit, merge?: string) {
    if (change.do === "rename") onRename(change);
    ahead.edit(change, merge);
  }
  function onFocus({ target }: FocusEvent<HTMLElement>) {
    setHelp(target.closest<HTMLElement>("[data-help]")?.dataset.help ?? "");
    // As browsers do for a field of one line.
    if (isTabbing.current && target instanceof HTMLTextAreaElement) target.select();
  }

  if (view.data === null) return null;
  return (
    <FormContext
      value={{ props, schema: schemaOf(vocabulary), data: ahead.data, isAhead: ahead.isAhead, edit }}
    >
      <fieldset
        className="form"
        disabled={view.read_only !== null}
        onKeyDownCapture={({ key }) => (isTabbing.current = key === "Tab")}
        onKeyUp={() => (isTabbing.current = false)}
        onPointerDown={() => (isTabbing.current = false)}
        onFocus={onFocus}
        onBlur={() => setHelp("")}
      >
        {part ? <Part slot={slot} part={part} /> : !props.address.length && <Asset slot={slot} />}
        <p className="form-help">{help.replace(/`([^`]+)`/g, "“$1”")}</p>
      </fieldset>
    </FormContext>
  );
}

function Part({ slot, part }: { slot: Slot; part: WrittenPart }) {
  const { schema } = useForm();
  const id = useId();
  const isNode = part.kind === "node";
  const isKeyed = part.slot === "define" || KEYED.includes(part.kind);
  const family = isNode ? "Node" : part.kind === "curve" ? "Curve" : undefined;
  const about = family && kindOf(schema, wordOf(slot.value), family).description;
  return (
    <>
      {isKeyed && (
        <Row
          about={{ word: "name", label: "Name", help: "What refers to it follows a new name." }}
          id={id}
          isSet
        >
          <NameBox slot={slot} id={id} />
        </Row>
      )}
      {isNode && (
        <Row about={{ word: "kind", label: "Kind", help: about }} isSet>
          <KindPicker slot={slot} />
        </Row>
      )}
      {about && <p className="form-about">{firstSentence(about)}</p>}
      {family ? (
        <NodeFields slot={slot} family={family} />
      ) : (
        <PartFields slot={slot} definition={definitionOfPart(schema, part.kind)} />
      )}
    </>
  );
}

function Asset({ slot }: { slot: Slot }) {
  return <Fields slot={slot} definition={useForm().schema} spread={byKey(slot)} />;
}
