import { GuardSign } from "./GuardSign";
import { Icon } from "./Icon";
import type { Verdict } from "./lights";
import type { Camera } from "./useCamera";

const LEGEND: [Verdict["state"], string][] = [
  ["true", "true"],
  ["false", "false"],
  ["stale", "not polled"],
  ["held", "held"],
  ["taken", "last taken"],
];

interface ToolbarProps {
  camera: Camera;
  onOpenAll(): void;
  onFoldAll(): void;
  onOpenActive(): void;
  hasGuards: boolean;
  /** Undefined for a plain tree, which has only one form. */
  isCompact: boolean | undefined;
  onCompact(isOn: boolean): void;
}

export function ZoomButtons({ camera }: { camera: Pick<Camera, "zoomBy" | "fit"> }) {
  return (
    <>
      <button type="button" aria-label="Zoom out" onClick={() => camera.zoomBy(1 / 1.3)}>
        <Icon name="minus" />
      </button>
      <button type="button" aria-label="Zoom in" onClick={() => camera.zoomBy(1.3)}>
        <Icon name="plus" />
      </button>
      <button type="button" title="Show the whole graph" onClick={camera.fit}>
        Fit
      </button>
    </>
  );
}

export function Toolbar(props: ToolbarProps) {
  const { camera, onOpenAll, onFoldAll, onOpenActive, hasGuards, isCompact, onCompact } = props;
  return (
    <div className="graph-toolbar">
      <div className="graph-buttons">
        <ZoomButtons camera={camera} />
        <button
          type="button"
          title="Keep what is active in view"
          aria-pressed={camera.isFollowing}
          onClick={() => camera.follow(!camera.isFollowing)}
        >
          Follow
        </button>
        {isCompact !== undefined && (
          <button
            type="button"
            title="Show only states, behaviors and guards, without their actions"
            aria-pressed={isCompact}
            onClick={() => onCompact(!isCompact)}
          >
            Compact
          </button>
        )}
      </div>
      <div className="graph-buttons">
        <button type="button" onClick={onOpenAll}>
          Open all
        </button>
        <button type="button" onClick={onFoldAll}>
          Fold all
        </button>
        <button type="button" title="Open what is active, and fold the rest" onClick={onOpenActive}>
          Open active
        </button>
      </div>
      {isCompact === undefined && (
        <div className="graph-legend">
          <span>
            <Icon name="check" className="graph-sign-true" />
            this pass
          </span>
          <span>
            <Icon name="check" className="graph-sign-stale" />
            an earlier pass
          </span>
        </div>
      )}
      {hasGuards && (
        <div className="graph-legend">
          {LEGEND.map(([state, words]) => (
            <span key={state}>
              <GuardSign verdict={{ state }} />
              {words}
            </span>
          ))}
        </div>
      )}
    </div>
  );
}
