/** The world from above at the playhead: where the agents are, and what they drew. */

import "./world.css";
import { useState } from "react";
import { getWorld, type PositionQuery } from "../api";
import { IconButton } from "../ui/Icon";
import { Notice, Panel } from "../ui/Panel";
import { useQuery } from "../useQuery";
import { type Bounds, type Camera, flatten, grown, PLANES, type Plane } from "./camera";
import { QueryKey } from "./QueryKey";
import { WorldCanvas } from "./WorldCanvas";

/** A crowd is asked for less often, since a live game pays for each answer. */
const DELAY_MS_PER_AGENT = 0.15;

interface Props {
  tick: number;
  version: string;
  current: number | null;
  /** The current agent's latest. */
  query: PositionQuery | null;
  isQueryOld: boolean;
  onPick(agent: number): void;
}

export function WorldPanel({ tick, version, current, query, isQueryOld, onPick }: Props) {
  const [plane, setPlane] = useState<Plane>("y down");
  const [camera, setCamera] = useState<Camera | null>(null);
  const [isFollowing, setFollowing] = useState(false);
  const [crowd, setCrowd] = useState(0);
  const {
    data: world,
    error,
    isOld,
  } = useQuery("world", version, (signal) => getWorld(tick, undefined, signal), crowd * DELAY_MS_PER_AGENT);
  if (world && world.agents.length !== crowd) setCrowd(world.agents.length);

  const tried = query?.candidates.flatMap(({ point }) => (point ? [point] : [])) ?? [];
  // Until the user moves it, the camera holds all that it has seen, so that it does not jitter during play.
  const [seen, setSeen] = useState<Bounds | null>(null);
  const bounds = world ? grown(seen, world, tried, plane) : seen;
  if (bounds !== seen) setSeen(bounds);

  const [isOnQuery, setOnQuery] = useState(false);

  function zoomToQuery() {
    setOnQuery(!isOnQuery);
    setCamera(null);
    setFollowing(false);
  }

  function fit() {
    setOnQuery(false);
    setSeen(null);
    setCamera(null);
    setFollowing(false);
  }

  const followed = isFollowing ? world?.agents.find(({ id }) => id === current) : undefined;
  const isSolid =
    world?.agents.some(({ position }) => position.length > 2) ||
    world?.shapes.some(({ points }) => points[0]?.length === 3);
  const tools = (
    <>
      <select
        className="world-plane"
        aria-label="Axis down the screen"
        value={plane}
        onChange={(event) => {
          setPlane(event.target.value as Plane);
          fit();
        }}
      >
        {Object.keys(PLANES)
          .filter((name) => isSolid || name === plane || name.startsWith("y"))
          .map((name) => (
            <option key={name}>{name}</option>
          ))}
      </select>
      <IconButton
        icon="follow"
        label="Follow the agent"
        pressed={isFollowing}
        onClick={() => setFollowing(!isFollowing)}
      />
      <IconButton icon="fit" label="Fit the world" onClick={fit} />
    </>
  );

  return (
    <Panel label="World" tools={tools} canEnlarge isOld={isOld || (!!query && isQueryOld)}>
      {world && bounds ? (
        <div className="world-view">
          <WorldCanvas
            query={query}
            world={world}
            plane={plane}
            bounds={(isOnQuery && grown(null, { agents: [], shapes: [] }, tried, plane)) || bounds}
            camera={camera}
            center={followed && flatten(followed.position, plane)}
            current={current}
            onZoom={setCamera}
            onPan={(moved) => {
              setCamera(moved);
              setFollowing(false);
            }}
            onPick={onPick}
          />
          {query && <QueryKey query={query} isZoomed={isOnQuery} onZoom={zoomToQuery} />}
        </div>
      ) : world ? (
        <Notice title="Nothing has a place on this tick">
          Agents with a <code>position</code> and shapes from <code>ctx.draw</code> appear here.
        </Notice>
      ) : (
        <Notice title={error ?? "Loading…"} />
      )}
    </Panel>
  );
}
