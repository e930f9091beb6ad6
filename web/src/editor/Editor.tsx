/** The editor, or the reason why it cannot be shown. */

import "./editor.css";
import { Notice } from "../ui/Panel";
import { useQuery } from "../useQuery";
import { type EditorSession, getEditorSession, getVocabulary } from "./api";
import { Store } from "./store";
import { Workbench } from "./Workbench";

interface Props {
  /** The id of the file that the address names. */
  asked: string;
  /** The id of a part to select, as the debugger knows it. */
  part: string | null;
}

/** Unsaved changes outlast a visit to another file or at the debugger. */
const stores = new Map<string, Store>();

addEventListener("beforeunload", (event) => {
  if ([...stores.values()].some(({ isDirty }) => isDirty)) event.preventDefault();
});

async function open(file: string, part: string | null) {
  const vocabulary = await getVocabulary(file);
  const store = stores.get(file) ?? (await Store.open(file));
  stores.set(file, store);
  const item = store.now.items.all.find(({ ids }) => part !== null && ids.includes(part));
  if (item) store.reveal(item.address);
  return { store, vocabulary };
}

export function Editor(props: Props) {
  const { data: session, error } = useQuery("session", 0, getEditorSession);
  return session ? <Files session={session} {...props} /> : <Absence error={error} />;
}

function Files({ session, asked, part }: Props & { session: EditorSession }) {
  const file = session.files.find(({ id }) => id === asked) ?? session.files[0];
  const { data, error } = useQuery(file?.id ?? null, 0, () => open(file?.id ?? "", part));
  if (!file) return <Absence error="There is no file to edit: only an archetype loaded from one can be." />;
  return data ? (
    <Workbench key={file.id} session={session} file={file} {...data} />
  ) : (
    <Absence error={error} />
  );
}

function Absence({ error }: { error: string | undefined }) {
  return (
    <main className="app">
      {error ? (
        <Notice title="The editor cannot open" tone="danger">
          {error}
        </Notice>
      ) : (
        <Notice title="Loading…" />
      )}
    </main>
  );
}
