/** Asks what to do when a file has changed on disk while the page has changes of its own. */

import { diff3Merge } from "node-diff3";
import { useMemo } from "react";
import type { Stored } from "./api";
import type { Document, Project } from "./project";

const linesOf = (text: string) => text.split(/(?<=\n)/);

/** Undefined if both have changed the same lines. */
function merge({ text, stored }: Document, disk: Stored): string | undefined {
  const regions = diff3Merge(linesOf(text ?? ""), linesOf(stored.text), linesOf(disk.text));
  return regions.every(({ ok }) => ok) ? regions.flatMap(({ ok }) => ok).join("") : undefined;
}

interface Props {
  project: Project;
  file: string;
  document: Document;
  disk: Stored;
}

export function Conflict({ project, file, document, disk }: Props) {
  const name = project.nameOf(file);
  const isGone = disk.revision === null;
  const merged = useMemo(() => merge(document, disk), [document, disk]);
  const overlap =
    merged === undefined ? "in the same lines as your unsaved changes" : "and you have unsaved changes";
  const button = (label: string, onClick: () => void) => (
    <button type="button" className="button" onClick={onClick}>
      {label}
    </button>
  );
  return (
    <div className="editor-banner" role="alert" data-tone="warning">
      <p className="grow">
        {name} {isGone ? "is gone from the disk" : `has changed on disk, ${overlap}`}.
      </p>
      {!isGone &&
        merged !== undefined &&
        button("Keep both", () =>
          project.resolve(
            file,
            disk,
            (mine) => merge(mine, disk),
            "Both changes are here now, and not yet saved.",
          ),
        )}
      {!isGone &&
        button("Take the disk's", () =>
          project.resolve(file, disk, () => disk.text, "Read again. Undo brings back your version."),
        )}
      {isGone && button("Let it go", () => project.resolve(file, disk, () => null, "Undo brings it back."))}
      {button(isGone ? "Save it again" : "Save mine over it", () => project.overwrite(file, disk))}
    </div>
  );
}
