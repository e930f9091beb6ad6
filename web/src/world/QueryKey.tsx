import type { PositionQuery } from "../api";
import { vetoInWords } from "./candidates";

interface Props {
  query: PositionQuery;
  isZoomed: boolean;
  onZoom(): void;
}

/** Counts the candidates of a `find_position` by what became of them. A click zooms to them. */
export function QueryKey({ query, isZoomed, onZoom }: Props) {
  const counts = new Map<string | null, number>();
  for (const { veto } of query.candidates) counts.set(veto, (counts.get(veto) ?? 0) + 1);
  return (
    <button
      type="button"
      className="world-key"
      aria-pressed={isZoomed}
      title={`What find_position tried on tick ${query.tick}. Click to zoom in or out`}
      onClick={onZoom}
    >
      {query.winner === null && <span>No position found</span>}
      {[...counts].map(([veto, count]) => (
        <span key={`${veto}`} data-kind={veto ?? "scored"}>
          {count} {veto === null ? "scored" : vetoInWords(veto)}
        </span>
      ))}
    </button>
  );
}
