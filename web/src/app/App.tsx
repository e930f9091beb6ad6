/** The debugger or the editor, or the reason why it cannot be shown. */

import "./app.css";
import { useState } from "react";
import { Editor } from "../editor/Editor";
import { Notice } from "../ui/Panel";
import { useSearch } from "./address";
import { useSession } from "./useSession";
import { Workspace } from "./Workspace";

export function App() {
  const query = new URLSearchParams(useSearch());
  const file = query.get("edit");
  // A paused game goes on when its last page leaves, so the link stays while the editor is shown.
  const [isLinked, setLinked] = useState(false);
  if (file === null && !isLinked) setLinked(true);
  if (query.get("token")) {
    return (
      <>
        {isLinked && <Connected isShown={file === null} />}
        {file !== null && <Editor asked={file} part={query.get("part")} />}
      </>
    );
  }
  return (
    <main className="app">
      <Notice title="This address has no token">
        Open the whole address that <code>cunning debug</code> or the game printed. It ends in{" "}
        <code>?token=…</code>
      </Notice>
    </main>
  );
}

function Connected({ isShown }: { isShown: boolean }) {
  const link = useSession();
  if (!isShown) return null;
  if (link.session) return <Workspace key={link.session.run} link={link} session={link.session} />;
  return (
    <main className="app">
      {link.refusal !== null ? (
        <Notice title="The debugger refused this page" tone="danger">
          {link.refusal}
        </Notice>
      ) : link.isLost ? (
        <Notice title="The debugger does not answer" tone="warning">
          Is it still running? Trying again…
        </Notice>
      ) : (
        <Notice title="Loading…" />
      )}
    </main>
  );
}
