/** The editor's top bar: the file, whether it matches the disk, and the way back to the debugger. */

import { go } from "../app/address";
import { keyName } from "../app/shortcuts";
import { Brand } from "../app/TopBar";
import { IconButton } from "../ui/Icon";
import type { Tone } from "../ui/Panel";
import type { AssetFile, EditorSession } from "./api";
import { useHasUnapplied } from "./forms";
import type { Store } from "./store";

interface Props {
  session: EditorSession;
  file: AssetFile;
  store: Store;
  onHelp(): void;
}

function statusOf({ now }: Store, isDirty: boolean): [string, Tone] {
  if (now.isLost) return ["Disconnected", "danger"];
  if (!isDirty && now.stored.revision === null) return ["New", "plain"];
  return isDirty ? ["Changed", "changed"] : ["Saved", "plain"];
}

export function Bar({ session, file, store, onHelp }: Props) {
  const { past, future, message, view } = store.now;
  const isDirty = useHasUnapplied() || store.isDirty;
  const [status, tone] = statusOf(store, isDirty);
  const isHeldBack = session.live && !isDirty && view.faults.length > 0;
  const said =
    message ?? (isHeldBack ? { text: "The game does not take a file with faults.", tone: "danger" } : null);
  return (
    <header className="top-bar">
      <Brand />
      <span className="dim clip">{file.name}</span>
      <span className="tag top-status" data-tone={tone} role="status">
        {status}
      </span>
      <button
        type="button"
        className="button"
        title={`Save (${keyName("Mod+s")})`}
        disabled={!isDirty && !store.now.isBusy}
        onClick={store.save}
      >
        Save
      </button>
      <IconButton
        icon="undo"
        label="Undo"
        shortcut={keyName("Mod+z")}
        disabled={!past.length}
        onClick={store.undo}
      />
      <IconButton
        icon="redo"
        label="Redo"
        shortcut={keyName("Mod+y")}
        disabled={!future.length}
        onClick={store.redo}
      />
      <p className="top-alert clip grow" role="log" data-tone={said?.tone} title={said?.text}>
        {said?.text}
      </p>
      {(session.live || session.recording !== null) && (
        <button type="button" className="button" title="Your changes stay here" onClick={() => go({})}>
          Debugger
        </button>
      )}
      <IconButton icon="keyboard" label="Keyboard and mouse" shortcut="?" onClick={onHelp} />
    </header>
  );
}
