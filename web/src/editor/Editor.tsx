/** The editor, or the reason why it cannot be shown. */

import "./editor.css";
import "./project.css";
import { useEffect, useSyncExternalStore } from "react";
import { Notice } from "../ui/Panel";
import { useQuery } from "../useQuery";
import { Banners } from "./Banners";
import { FirstFile } from "./Files";
import { Project } from "./project";
import { Workbench } from "./Workbench";

interface Props {
  /** The id of the file that the address names. */
  asked: string;
  /** The id of a part to select, as the debugger knows it. */
  part: string | null;
}

const WATCH_MS = 1000;

/** Unsaved changes outlast a visit at the debugger. */
let opened: Project | undefined;

addEventListener("beforeunload", (event) => {
  if (opened?.now.store?.isDirty) event.preventDefault();
});

async function open() {
  await opened?.watch();
  opened ??= await Project.open();
  return opened;
}

export function Editor(props: Props) {
  const { data: project, error } = useQuery("project", 0, open);
  return project ? <Shown project={project} {...props} /> : <Absence error={error} />;
}

function Shown({ project, asked, part }: Props & { project: Project }) {
  const { store, session, message, isBusy } = useSyncExternalStore(project.subscribe, () => project.now);
  const hasFiles = session.first !== null;
  // biome-ignore lint/correctness/useExhaustiveDependencies: an empty folder's first file is shown as it appears
  useEffect(() => {
    // The address also follows a visit, and showing that file again would undo a later one that is on its way.
    if (part !== null || project.now.store?.file !== asked) project.show(asked, part);
  }, [project, asked, part, hasFiles]);

  useEffect(() => {
    let timer: number | undefined;
    let isOver = false;
    const later = () => {
      if (!isOver) timer = setTimeout(() => project.watch().then(later), WATCH_MS);
    };
    later();
    return () => {
      isOver = true;
      clearTimeout(timer);
    };
  }, [project]);

  if (store) return <Workbench store={store} />;
  if (hasFiles) return <Absence error={isBusy ? undefined : message?.text} />;
  if (session.live)
    return <Absence error="There is no file to edit: only an archetype loaded from one can be." />;
  return (
    <main className="app editor" aria-busy={isBusy}>
      <Banners project={project} />
      <FirstFile project={project} />
    </main>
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
