/** Breakpoints, and a way to send the agent a message. */

import { useMemo, useState } from "react";
import type { Agent, Definition, NewBreakpoint } from "../api";
import { isChoice, outlineOf } from "../outline";
import { Icon, IconButton } from "../ui/Icon";
import { several } from "../words";
import { CommandForm } from "./CommandForm";
import type { Game } from "./useGame";

type Kind = NewBreakpoint["kind"];

const HINTS: Record<Kind, string> = {
  state: "Name or path",
  behavior: "Name or path",
  message: "Name",
  expression: "health < 20",
};

interface Props {
  game: Game;
  agent: Agent;
  definition: Definition | undefined;
  selected: string | null;
}

export function Controls({ game, agent, definition, selected }: Props) {
  const [kind, setKind] = useState<Kind>("state");
  const [text, setText] = useState("");
  const [forAll, setForAll] = useState(false);
  const suggestions = useMemo(() => definition && <Suggestions definition={definition} />, [definition]);

  // Selecting a state or behavior fills the form in.
  const [filledFrom, setFilledFrom] = useState<string | null>(null);
  const part = definition && outlineOf(definition).parts.get(selected ?? "");
  if (part && isChoice(part) && part.id !== filledFrom) {
    setFilledFrom(part.id);
    setKind(part.kind as Kind);
    setText(part.path);
  }

  const add = () =>
    game
      .command({ do: "add_breakpoint", kind, text: text.trim(), agent: forAll ? null : agent.id })
      .then(() => setText(""));
  const send = (name: string, data: string) =>
    game
      .command({ do: "send", agent: agent.id, name, data: data || undefined })
      .then(() => `Sent ${name}. It arrives on the next tick.`);

  return (
    <div className="scroll">
      <h3 className="section">
        <span className="grow">Breakpoints</span>
        <label className="breakpoint-scope">
          <input type="checkbox" checked={forAll} onChange={(event) => setForAll(event.target.checked)} />
          {kind === "message" ? "In any watched agent" : "In any agent"}
        </label>
      </h3>
      <CommandForm button="Add" onSubmit={add}>
        <select
          aria-label="Kind of breakpoint"
          value={kind}
          onChange={(event) => setKind(event.target.value as Kind)}
        >
          {Object.keys(HINTS).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <input
          className="grow"
          aria-label="Break on"
          placeholder={HINTS[kind]}
          list={`known-${kind}`}
          required
          autoComplete="off"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </CommandForm>
      <ul aria-label="Breakpoints">
        {game.breakpoints.map((point) => (
          <li key={point.id} className="breakpoint" aria-current={point.id === game.hit?.breakpoint}>
            <Icon name="breakpoint" />
            <span className="grow clip" title={point.text}>
              <span className="faint">{point.kind}</span> {point.text}
            </span>
            <span className="faint">
              {point.agent === null
                ? "any agent"
                : point.agent === agent.id
                  ? agent.name
                  : `agent #${point.agent}`}{" "}
              · {several(point.hits, "hit")}
            </span>
            <IconButton
              icon="close"
              label={`Remove ${point.text}`}
              onClick={() => game.attempt({ do: "remove_breakpoint", id: point.id })}
            />
          </li>
        ))}
      </ul>
      <h3 className="section">Send {agent.name} a message</h3>
      <CommandForm button="Send" onSubmit={(field) => send(field("name"), field("data"))}>
        <input
          className="grow"
          name="name"
          aria-label="Message"
          placeholder="Name"
          list="known-message"
          required
          autoComplete="off"
        />
        <input
          className="grow"
          name="data"
          aria-label="Data"
          placeholder="Data: {damage: 5}"
          autoComplete="off"
        />
      </CommandForm>
      {suggestions}
    </div>
  );
}

function Suggestions({ definition }: { definition: Definition }) {
  const { choices, parts } = outlineOf(definition);
  const transitions = [...parts.values()].flatMap((part) => [...part.transitions, ...part.any]);
  const pathsOf = (kind: Kind) => choices.filter((part) => part.kind === kind).map(({ path }) => path);
  const known = {
    state: pathsOf("state"),
    behavior: pathsOf("behavior"),
    message: transitions.flatMap(({ label }) => /^on (\w+)/.exec(label)?.[1] ?? []),
  };
  return Object.entries(known).map(([kind, names]) => (
    <datalist key={kind} id={`known-${kind}`}>
      {[...new Set(names)].map((name) => (
        <option key={name} value={name} />
      ))}
    </datalist>
  ));
}
