/** The project's assets, shared files and scenarios, and the making of new ones. */

import { type MouseEvent, type ReactNode, useState } from "react";
import { IconButton } from "../ui/Icon";
import { Panel } from "../ui/Panel";
import { type AssetFile, createFile } from "./api";
import type { Choice, CommandContext, Point } from "./commands/context";
import { showRow } from "./Outline";
import type { Project } from "./project";
import { INCLUDE } from "./sharing";

const SECTIONS: [string, AssetFile["kind"][]][] = [
  ["Assets", ["asset", "variant"]],
  ["Shared", ["shared"]],
  ["Scenarios", ["scenario"]],
];

const sectionsOf = (files: AssetFile[]) =>
  SECTIONS.map(([title, kinds]) => ({
    title,
    files: files.filter(({ kind }) => kinds.includes(kind)),
  })).filter(({ files }) => files.length);

/** In pixels, with the panel's head. */
export const heightOfFiles = (files: AssetFile[]) => 40 + 22 * files.length + 24 * sectionsOf(files).length;

const create = (project: Project, ...what: Parameters<typeof createFile>) =>
  project.add(
    () => createFile(...what),
    (name) => `Saving creates ${name}.`,
  );

/** What can be done about a file, or about the project. */
function choicesFor(context: CommandContext, file: AssetFile | undefined, at: Point): Choice[] {
  const {
    store: { project },
    prompt,
  } = context;
  const making = (label: string, kind: Parameters<typeof createFile>[0]): Choice => ({
    label,
    take: () =>
      prompt({
        wants: "name",
        title: label,
        at,
        taken: [],
        answer: (name) => create(project, kind, name, file?.id),
      }),
  });
  const include = INCLUDE.offer(context, 0);
  return [
    making("New asset", "asset"),
    ...(file?.kind === "asset" || file?.kind === "variant"
      ? [making(`New variant of ${file.name}`, "variant")]
      : []),
    making("New shared file", "shared"),
    ...(include
      ? [
          {
            label: INCLUDE.does,
            detail: `in ${project.nameOf(context.store.file)}`,
            group: "Include",
            take: include,
          },
        ]
      : []),
  ];
}

export function Files({ context }: { context: CommandContext }) {
  const { project, file: shown } = context.store;
  const { session } = project.now;
  const changed = project.changes.map(({ file }) => file);

  function showMenu(event: MouseEvent, file: AssetFile | undefined) {
    event.preventDefault();
    const at = { x: event.clientX, y: event.clientY };
    context.prompt({ wants: "choice", title: "Files", at, choices: choicesFor(context, file, at) });
  }

  /** A variant stands under its base. */
  function rowsOf(files: AssetFile[]) {
    const left = new Set(files);
    const rowOf = (file: AssetFile, depth: number): ReactNode =>
      left.delete(file) && (
        <li key={file.id}>
          <button
            type="button"
            ref={file.id === shown ? showRow : undefined}
            title={file.name}
            style={{ paddingLeft: 10 + depth * 12 }}
            aria-current={file.id === shown}
            onClick={() => project.visit(file.id)}
            onContextMenu={(event) => showMenu(event, file)}
          >
            <span className="clip grow">{file.name}</span>
            {changed.includes(file.id) && (
              <span className="tag" data-tone="changed">
                {file.revision === null ? "new" : "changed"}
              </span>
            )}
          </button>
          <ul>{files.filter(({ base }) => base === file.id).map((variant) => rowOf(variant, depth + 1))}</ul>
        </li>
      );
    const isTop = ({ base }: AssetFile) => !files.some(({ id }) => id === base);
    return [...files.filter(isTop), ...files].map((file) => rowOf(file, 0));
  }

  return (
    <Panel
      label="Files"
      head={<h2 className="panel-title clip">{session.folder}</h2>}
      tools={
        <IconButton
          icon="plus"
          label="New file"
          onClick={(event) => showMenu(event, project.entryOf(shown))}
        />
      }
    >
      <nav className="scroll editor-files">
        {sectionsOf(session.files).map(({ title, files }) => (
          <section key={title} aria-label={title}>
            <h3 className="section">{title}</h3>
            <ul>{rowsOf(files)}</ul>
          </section>
        ))}
        {!session.is_all_listed && <p className="faint">This folder is too large to list whole.</p>}
      </nav>
    </Panel>
  );
}

/** What an empty folder shows. */
export function FirstFile({ project }: { project: Project }) {
  const [name, setName] = useState("");
  const { session, message } = project.now;
  return (
    <form
      className="notice"
      onSubmit={(event) => {
        event.preventDefault();
        create(project, "asset", name);
      }}
    >
      <strong>{session.folder} has no assets yet</strong>
      <p>An asset is the brain of one kind of character.</p>
      <div className="editor-name">
        <input
          ref={(input) => input?.focus()}
          aria-label="Name"
          placeholder="Its name, such as guard"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <button type="submit" className="button" disabled={!name.trim()}>
          New asset
        </button>
      </div>
      {message?.tone === "danger" && <p role="alert">{message.text}</p>}
    </form>
  );
}
