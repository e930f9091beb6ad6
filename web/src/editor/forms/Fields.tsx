/** The fields of one definition, each with the control that the schema names for it. */

import { useId, useState } from "react";
import { Icon } from "../../ui/Icon";
import type { Data } from "../api";
import { isMapping } from "../items";
import { CurveEditor } from "../tuning";
import { entriesAt } from "./completion";
import { useForm } from "./context";
import { Faults } from "./Faults";
import { NamedList, NodeList, Pairs, PartList } from "./lists";
import { brief, isMarked } from "./literals";
import { OtherKey } from "./NodeFields";
import { type About, Group, Row } from "./Row";
import {
  ANY_VALUE,
  type Control,
  type ControlOf,
  controlsOf,
  type Definition,
  definitionOf,
  itemOf,
  labelOf,
} from "./schema";
import { byKey, faultsBeside, type Slot, type Spread, spreadPart } from "./slots";
import { bodiesOf, filledIn, keyAmong, writtenAt } from "./uses";
import { ValueField } from "./ValueField";

const REASON: Control = { is: "value", type: "str", dynamic: false };

interface Props {
  slot: Slot;
  definition: Definition;
}

export const PartFields = ({ slot, definition }: Props) => (
  <Fields slot={slot} definition={definition} spread={spreadPart(slot, definition)} />
);

export function Fields({ slot, definition, spread }: Props & { spread: Spread }) {
  const { data } = useForm();
  const { shown = [], together = [], required: needed = [], instead = {}, first } = definition["x-form"];
  const controls = new Map(controlsOf(definition));
  const written = Object.keys(spread.values);
  const required = needed.filter((word) => !written.includes(instead[word] ?? ""));
  const [showsAll, setShowsAll] = useState(false);
  // A rare field that is emptied stays, or it would go from under the caret.
  const [seen, setSeen] = useState(written);
  if (written.some((word) => !seen.includes(word))) setSeen([...new Set([...seen, ...written])]);

  const isDefined = slot.address[0] === "define" && slot.address.length === 2;
  const isUse = Boolean(definition.properties?.use) && written.includes("use");
  // An empty field shows what the definition gives it.
  const used = isUse ? bodiesOf(data, writtenAt(data, slot.address)).slice(1) : [];
  const canUse = isUse || (definition.properties?.use && !first && entriesAt(data, "define").length > 0);
  // What a part uses comes first, but does not jump there while it is being typed.
  const [leading] = useState(isUse ? ["use"] : []);
  const extras = [...(canUse ? ["use"] : []), ...(isDefined ? ["parameters"] : [])];
  const common = [...shown, ...(written.includes(together[0] ?? "") ? together : [])];
  const words = [...new Set([...leading, ...shown, ...together, ...controls.keys(), ...extras])];
  const rare = words.filter(
    (word) => !common.includes(word) && !seen.includes(word) && !keyAmong(used, word),
  );
  // A node's one argument with no key, where the schema cannot name it, is shown as a field too.
  const takesAny = definition.additionalProperties === true && (isMapping(slot.value) || !written.length);
  const unknown = written.filter((word) => !words.includes(word) && !definition.properties?.[word]);

  /** The fault that a key is missing has no address of its own. */
  function slotOf(word: string): Slot {
    const own = spread.slot(word);
    if (own.value !== undefined || !required.includes(word)) return own;
    const beside = faultsBeside(slot, written.map(spread.slot));
    return { ...own, faults: beside.filter(({ message }) => message.includes(`needs "${word}"`)) };
  }

  return (
    <>
      {words
        .filter((word) => showsAll || !rare.includes(word))
        .map((word) => {
          const control = controls.get(word);
          if (!control) return <OtherKey key={word} slot={spread.slot(word)} word={word} />;
          const { description: help, default: usual } = definition.properties?.[word] ?? {};
          const inherited = keyAmong(used, word, definition["x-form"].positional?.[0]);
          const fallback = inherited ? filledIn(inherited) : usual;
          const about = { word, label: labelOf(word), help, required: !isUse && required.includes(word) };
          return <Field key={word} slot={slotOf(word)} owner={slot} {...{ control, about, fallback }} />;
        })}
      {takesAny ? (
        <Pairs slot={slot} about={{ word: "arguments", label: "Arguments" }} noun="argument" beside={words} />
      ) : (
        unknown.map((word) => <OtherKey key={word} slot={spread.slot(word)} word={word} />)
      )}
      {!takesAny && <Faults faults={faultsBeside(slot, [...words, ...unknown].map(slotOf))} />}
      {(rare.length > 0 || showsAll) && (
        <button
          type="button"
          className="form-more"
          data-only-name={`${rare}` === "name" && !showsAll}
          aria-expanded={showsAll}
          aria-label={showsAll ? "Fewer fields" : "More fields"}
          onClick={() => setShowsAll(!showsAll)}
        >
          <Icon name={showsAll ? "minus" : "plus"} />
          <span className="clip">
            {showsAll ? "Fewer" : rare.map((word) => word.replaceAll("_", " ")).join(", ")}
          </span>
        </button>
      )}
    </>
  );
}

interface FieldProps {
  slot: Slot;
  /** What it is a field of. */
  owner: Slot;
  control: Control;
  about: About;
  fallback?: Data;
}

function Field({ slot, owner, control, about, fallback }: FieldProps) {
  const form = useForm();
  const item = itemOf(control);
  const isOneLine = item.is === "value" || item.is === "expression" || item.is === "name";
  if (isOneLine) return <ValueField {...{ slot, control, about, fallback }} />;
  // In a definition, a parameter can stand for anything.
  if (isMarked(slot.value)) return <ValueField {...{ slot, about }} control={ANY_VALUE} />;
  switch (item.is) {
    case "node":
      return <NodeList {...{ slot, about }} isStep={item.step} isList={control.is === "list"} />;
    case "reasons": {
      const known = item.codes.map((label) => ({ label }));
      return <Pairs {...{ slot, about, known }} noun="finding" control={REASON} />;
    }
    case "named":
      return <NamedList {...{ slot, about }} of={item.of} />;
    case "part": {
      const isChoice =
        control.is === "part" && !definitionOf(form.schema, item.of)["x-form"].positional?.length;
      if (isChoice) return <Choice {...{ slot, about, fallback }} control={item} />;
      return <PartList {...{ slot, about }} of={item.of} isLone={control.is === "part"} />;
    }
    case "curve": {
      const { file, view, edit } = form.props;
      return (
        <Group about={about} faults={slot.faults}>
          <div className="form-curve">
            <CurveEditor {...{ file, view, edit }} address={owner.address} />
          </div>
        </Group>
      );
    }
    default:
      return <ValueField {...{ slot, about }} control={ANY_VALUE} />;
  }
}

/** A word, or one key with its number: `never`, `{ticks: 10}`, `{within: 0.1}`. */
function Choice({
  slot,
  control,
  about,
  fallback,
}: Omit<FieldProps, "owner"> & { control: ControlOf<"part"> }) {
  const { schema, edit } = useForm();
  const id = useId();
  const keys = new Map(controlsOf(definitionOf(schema, control.of)));
  const spread = byKey(slot, slot.erase);
  const chosen = Object.keys(spread.values)[0] ?? (typeof slot.value === "string" ? slot.value : "");
  const options = [...new Set([...control.words, ...keys.keys(), chosen])].filter(Boolean);
  const inner = keys.get(chosen);

  function choose(word: string) {
    const key = keys.get(word);
    if (!key) return edit(word ? slot.write(word) : slot.erase());
    edit(slot.write({ [word]: key.is === "value" && key.type === "int" ? 10 : 0.1 }));
  }
  const select = (
    <select
      id={id}
      aria-label={about.label}
      value={chosen}
      data-empty={!chosen}
      onChange={({ target }) => choose(target.value)}
    >
      <option value="">{fallback === undefined ? "—" : `${brief(fallback)} (default)`}</option>
      {options.map((word) => (
        <option key={word}>{word}</option>
      ))}
    </select>
  );
  return (
    <div className="form-choice">
      <Row about={about} id={id} isSet={chosen !== ""} faults={inner ? [] : slot.faults}>
        {select}
      </Row>
      {inner && (
        <ValueField
          slot={{ ...spread.slot(chosen), faults: slot.faults }}
          control={inner}
          about={{
            word: chosen,
            label: labelOf(chosen),
            help: definitionOf(schema, control.of).properties?.[chosen]?.description,
          }}
        />
      )}
    </div>
  );
}
