/** Sends the agent a message, and asks for what its listeners read of it. */

import { useState } from "react";
import { getListeners } from "../api";
import { useQuery } from "../useQuery";
import { CommandForm } from "./CommandForm";
import type { Game } from "./useGame";

const DATA = "message.data.";

export function SendForm({ game, agent, definition }: { game: Game; agent: number; definition?: number }) {
  const [typed, setTyped] = useState("");
  const name = typed.trim();
  const { data: listeners, isOld } = useQuery(`${agent} ${definition}`, name, (signal) =>
    getListeners(agent, name, signal),
  );
  const reads = listeners?.reads ?? [];
  const keys = reads
    .filter((read) => read.startsWith(DATA))
    .map((read) => read.slice(DATA.length).split(".")[0]);
  const example = [...new Set(keys)].map((key) => `${key}: …`).join(", ");

  async function send(field: (name: string) => string, anyway: boolean) {
    await game.command({ do: "send", agent, name, data: field("data"), sender: field("sender"), anyway });
    const isUnheard = listeners && !isOld && !listeners.is_heard;
    return `Sent ${name}. It arrives on the next tick${isUnheard ? ", but nothing in the asset listens for it" : ""}.`;
  }

  return (
    <CommandForm button="Send" onSubmit={send}>
      <input
        className="grow"
        aria-label="Message"
        placeholder="Name"
        list="known-message"
        required
        autoComplete="off"
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <input
        className="grow"
        name="data"
        aria-label="Data"
        placeholder={keys.length ? `{${example}}` : "Data"}
        autoComplete="off"
      />
      {reads.some((read) => read.startsWith("message.sender")) && (
        <input
          className="grow"
          name="sender"
          aria-label="Sender"
          placeholder="Sender's name"
          autoComplete="off"
        />
      )}
      {reads.length > 0 && (
        <p className="command-hint">
          Its listeners read <code>{reads.join(", ")}</code>
        </p>
      )}
      <datalist id="known-message">
        {listeners?.names.map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
    </CommandForm>
  );
}
