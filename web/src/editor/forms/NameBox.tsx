/** The fields for a key's name. Other parts refer to a name, so it changes once, when the field is left. */

import { useRef, useState } from "react";
import { valueAt } from "../api";
import { matching, type Option } from "./completion";
import { useForm } from "./context";
import { Faults } from "./Faults";
import type { Slot } from "./slots";
import { TextBox } from "./TextBox";
import { useUnapplied } from "./unapplied";
import { isSaving, useLeaving } from "./useTyping";

const offerOf = (known: Option[]) => (text: string, caret: number) => ({
  from: 0,
  to: text.length,
  options: matching(known, text.slice(0, caret)),
  presumes: caret > 0,
});

export function NameBox({ slot, id, known = [] }: { slot: Slot; id?: string; known?: Option[] }) {
  const { data, edit, props } = useForm();
  const name = `${slot.address.at(-1)}`;
  const [typed, setTyped] = useState<string | null>(null);
  const isSent = useRef(false);
  const wanted = typed?.trim() || name;
  const objection = objectionTo(wanted, valueAt(data, [...slot.address.slice(0, -1), wanted]) !== undefined);
  const fault = wanted === name ? null : objection;

  useUnapplied(wanted !== name);
  const renaming = { do: "rename", at: slot.address, name: wanted } as const;

  /** A name that cannot be taken stays in the field, with the reason. */
  function finish() {
    if (fault) return;
    if (wanted !== name && !isSent.current) edit(renaming);
    isSent.current = true;
    setTyped(null);
  }
  // Once the field is gone, the server's refusal gives the reason.
  useLeaving(() => (fault ? void props.edit([renaming]) : finish()));

  return (
    <>
      <TextBox
        id={id}
        className="form-name"
        aria-label="Name"
        aria-invalid={fault !== null}
        value={typed ?? name}
        isPicker
        offer={offerOf(known)}
        onText={(text) => {
          isSent.current = false;
          setTyped(text);
        }}
        onBlur={finish}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing) return;
          if (event.key === "Enter" || isSaving(event)) finish();
          if (event.key !== "Escape") return;
          isSent.current = true;
          setTyped(null);
        }}
      />
      {fault && <Faults faults={[{ message: fault }]} />}
    </>
  );
}

function objectionTo(name: string, isTaken: boolean): string | null {
  if (isTaken) return `There is already a "${name}" here.`;
  return name.includes("/") ? 'A name cannot hold "/", which joins names into a path.' : null;
}

interface AddProps {
  noun: string;
  taken: string[];
  known?: Option[];
  onAdd(name: string): void;
}

/** Type a name and press Enter. */
export function AddByName({ noun, taken, known = [], onAdd }: AddProps) {
  const [typed, setTyped] = useState("");
  const name = typed.trim();
  const fault = objectionTo(name, taken.includes(name));
  useUnapplied(name !== "");
  const add = (name: string) => {
    setTyped("");
    onAdd(name);
  };
  return (
    <>
      <TextBox
        className="form-adder"
        aria-label={`Add ${noun}`}
        aria-invalid={fault !== null}
        placeholder={`+ Add ${noun}`}
        title="Type its name, and press Enter"
        value={typed}
        isPicker
        offer={offerOf(known.filter(({ label }) => !taken.includes(label)))}
        onText={setTyped}
        onTake={({ label }) => add(label)}
        onKeyDown={(event) => {
          if (event.key === "Escape") setTyped("");
          if (isSaving(event) && name && !fault) add(name);
          if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
          // Or the key would go on to the new item's first field.
          event.preventDefault();
          if (name && !fault) add(name);
        }}
      />
      {fault && <Faults faults={[{ message: fault }]} />}
    </>
  );
}
