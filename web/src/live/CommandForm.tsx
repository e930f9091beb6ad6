import "./live.css";
import { type ReactNode, useState } from "react";
import { ApiError } from "../api";
import { faultOf } from "./useGame";

interface Props {
  button: string;
  /** May resolve to a few words that confirm it. */
  onSubmit(field: (name: string) => string, anyway: boolean): Promise<unknown>;
  children: ReactNode;
}

/** Fields that make a command. A refusal is shown under them, and what was typed stays. */
export function CommandForm({ button, onSubmit, children }: Props) {
  const [outcome, setOutcome] = useState<{ text: string; isFault: boolean; isDoubt?: boolean } | null>(null);

  function submit(form: HTMLFormElement, anyway = false) {
    const fields = new FormData(form);
    setOutcome(null);
    onSubmit((name) => `${fields.get(name) ?? ""}`.trim(), anyway).then(
      (text) => setOutcome(typeof text === "string" ? { text, isFault: false } : null),
      (error) =>
        setOutcome({
          text: faultOf(error),
          isFault: true,
          isDoubt: error instanceof ApiError && error.status === 409,
        }),
    );
  }

  return (
    <form
      className="command"
      spellCheck={false}
      onInput={() => setOutcome(null)}
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget);
      }}
    >
      {children}
      <button type="submit" className="button">
        {button}
      </button>
      {outcome && <p role={outcome.isFault ? "alert" : "status"}>{outcome.text}</p>}
      {outcome?.isDoubt && (
        <button
          type="button"
          className="link"
          onClick={({ currentTarget: { form } }) => form && submit(form, true)}
        >
          {button} anyway
        </button>
      )}
    </form>
  );
}
