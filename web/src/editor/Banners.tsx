/** What the project has to ask: about conflicts, about work that was left unsaved, and about shared parts. */

import { type SyntheticEvent, useEffect, useRef } from "react";
import type { SharingAnswer } from "./api";
import { Conflict } from "./Conflict";
import type { Project, ProjectState } from "./project";

export function Banners({ project }: { project: Project }) {
  const { documents, leftovers, unreadable, unsafe, question } = project.now;
  return (
    <>
      {[...documents].map(
        ([file, document]) =>
          document.conflict && (
            <Conflict key={file} {...{ project, file, document }} disk={document.conflict} />
          ),
      )}
      {leftovers.map((leftover) => (
        <div key={leftover.page} className="editor-banner" role="alert" data-tone="warning">
          <p className="grow">
            Changes to {leftover.names.join(", ")} were left unsaved on{" "}
            {new Date(leftover.time * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}.
          </p>
          <button type="button" className="button" onClick={() => project.restore(leftover)}>
            Restore
          </button>
          <button type="button" className="button" onClick={() => project.discard(leftover)}>
            Discard
          </button>
        </div>
      ))}
      {[...unreadable, unsafe].map(
        (text) =>
          text && (
            <p key={text} className="editor-banner" role="note" data-tone="warning">
              {text}
            </p>
          ),
      )}
      {question && <ForWhom {...question} />}
    </>
  );
}

function ForWhom({
  shared,
  source,
  asset,
  others,
  why_not,
  touched,
  answer,
}: NonNullable<ProjectState["question"]>) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    // One who is typing or dragging in a form may go on, and what they do waits for the answer.
    if (document.activeElement?.closest(".form")) dialog.current?.setAttribute("open", "");
    else {
      dialog.current?.showModal();
      // A key that was meant for the canvas must not press a button.
      dialog.current?.focus();
    }
  }, []);

  // A dialog's `close` event comes in a later task, and the page would seem idle until then.
  const closeWith = (value: SharingAnswer | null) => (event: SyntheticEvent) => {
    event.preventDefault();
    dialog.current?.close();
    answer(value);
  };

  return (
    <dialog
      className="editor-question"
      ref={dialog}
      tabIndex={-1}
      aria-label="For whom"
      onCancel={closeWith(null)}
      onClose={() => answer(null)}
    >
      <h2>
        This changes "{shared}", which comes from {source}
      </h2>
      <p className="dim">
        {others.length ? `It is also used by ${others.join(", ")}.` : "No other asset uses it yet."}
      </p>
      <form onMouseDown={(event) => event.preventDefault()}>
        <button
          type="button"
          className="button"
          onClick={closeWith("everyone")}
          disabled={"everyone" in why_not}
        >
          For everyone
        </button>
        <span>{why_not.everyone ?? `Changes ${touched.everyone?.join(", ")}.`}</span>
        <button type="button" className="button" onClick={closeWith("alone")} disabled={"alone" in why_not}>
          For this asset alone
        </button>
        <span>{why_not.alone ?? `${asset} gets its own version.`}</span>
        <button type="button" className="button" onClick={closeWith(null)}>
          Cancel
        </button>
      </form>
    </dialog>
  );
}
