import type { Agent } from "../api";
import { getEditorSession } from "../editor/api";
import { useQuery } from "../useQuery";
import { go } from "./address";

/** Opens an agent's asset in the editor, at the selected part. Undefined if it has no file to edit. */
export function useOpenEditor(agent: Agent | null, selected: string | null) {
  // A game's files are those of the archetypes that it has spawned so far.
  const { data: session } = useQuery("files", agent?.archetype ?? "", getEditorSession);
  const file = session?.files.find(
    ({ archetypes }) => !session.live || archetypes.includes(agent?.archetype ?? ""),
  );
  return file && (() => go({ edit: file.id, ...(selected !== null && { part: selected }) }));
}
