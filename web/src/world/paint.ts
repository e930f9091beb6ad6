/** Paints the world from above: a grid, the drawn shapes, and the agents. */

import type { PlacedAgent, Point, Shape, World } from "../api";
import { seriesColor } from "../colors";
import { roundStep } from "../numbers";
import { type Pen, token } from "../ui/canvas";
import type { Size } from "../ui/useSize";
import { brief, lastName } from "../words";
import {
  type Bounds,
  type Camera,
  type Flat,
  flatten,
  fromScreen,
  type Plane,
  SCENERY,
  toScreen,
} from "./camera";
import { type PlacedSpot, paintSpots, spotLabels } from "./candidates";
import { type Label, paintLabels } from "./labels";

/** With more agents than this, only the selected one and the one under the pointer are named. */
const MOST_NAMED = 40;
/** With more than this they are small squares, which are much quicker to paint. */
const MOST_ROUND = 200;
/** Candidates that are spread over more pixels than this have room for their scores. */
const CLOSE = 110;

export interface Scene {
  world: World;
  camera: Camera;
  size: Size;
  plane: Plane;
  current: number | null;
  hovered: number | undefined;
  spots: PlacedSpot[];
  hoveredSpot: PlacedSpot | undefined;
}

const archetypes: string[] = [];

export function placeOf(
  { camera, size, plane }: Pick<Scene, "camera" | "size" | "plane">,
  point: Point,
): Flat {
  return toScreen(camera, size, flatten(point, plane));
}

export function paintWorld(pen: Pen, scene: Scene) {
  paintGrid(pen, scene);
  for (const shape of scene.world.shapes)
    if (shape.agent !== scene.current) paintShape(pen, scene, shape, 0.5);
  for (const shape of scene.world.shapes) if (shape.agent === scene.current) paintShape(pen, scene, shape, 1);
  pen.globalAlpha = 1;
  paintSpots(pen, scene.spots);
  paintAgents(pen, scene);
  paintLabels(pen, scene.size, labelsOf(scene), obstaclesOf(scene));
}

function paintGrid(pen: Pen, { camera, size }: Scene) {
  const step = roundStep(28 / camera.zoom);
  const gap = step * camera.zoom;
  const [left, top] = fromScreen(camera, size, [0, 0]);
  const offset = (edge: number) => (((-edge % step) + step) % step) * camera.zoom;
  pen.fillStyle = token("--grid");
  for (let x = offset(left); x < size.width; x += gap) pen.fillRect(Math.round(x), 0, 1, size.height);
  for (let y = offset(top); y < size.height; y += gap) pen.fillRect(0, Math.round(y), size.width, 1);
  pen.fillStyle = token("--text-faint");
  pen.fillRect(8, size.height - 9, gap, 1);
  pen.fillText(brief(step), 13 + gap, size.height - 8);
}

function paintShape(pen: Pen, scene: Scene, shape: Shape, opacity: number) {
  const points = shape.points.map((point) => placeOf(scene, point));
  const [[x, y] = [NaN, NaN], [farX, farY] = [x, y]] = points;
  // A canvas ignores a color that it cannot read, which leaves the default in place.
  pen.fillStyle = pen.strokeStyle = token(shape.agent === SCENERY ? "--border-strong" : "--changed");
  if (shape.color) pen.fillStyle = pen.strokeStyle = shape.color;
  pen.globalAlpha = opacity;
  pen.lineWidth = shape.agent === scene.current ? 1.25 : 1;
  pen.beginPath();
  if (shape.shape === "point") pen.arc(x, y, 2, 0, 2 * Math.PI);
  else if (shape.shape === "circle")
    pen.arc(x, y, Math.abs(Number(shape.radius)) * scene.camera.zoom, 0, 2 * Math.PI);
  else if (shape.shape === "box") pen.rect(x, y, farX - x, farY - y);
  else if (shape.shape !== "text") for (const point of points) pen.lineTo(...point);
  if (shape.agent !== SCENERY || shape.shape !== "box") pen.stroke();
  if (shape.shape === "line" || shape.shape === "path") return;
  pen.globalAlpha = opacity * (shape.shape === "point" ? 1 : shape.agent === SCENERY ? 0.9 : 0.12);
  pen.fill();
}

function paintAgents(pen: Pen, scene: Scene) {
  const isCrowd = scene.world.agents.length > MOST_ROUND;
  let painting: string | undefined;
  for (const { archetype, position } of scene.world.agents) {
    if (!archetypes.includes(archetype)) archetypes.push(archetype);
    if (archetype !== painting) pen.fillStyle = token(seriesColor(archetypes.indexOf(archetype)));
    painting = archetype;
    const [x, y] = placeOf(scene, position);
    if (isCrowd) {
      pen.fillRect(Math.round(x) - 1, Math.round(y) - 1, 3, 3);
    } else {
      pen.beginPath();
      pen.arc(x, y, 4, 0, 2 * Math.PI);
      pen.fill();
    }
  }
  for (const { id, position } of scene.world.agents) {
    if (id !== scene.current && id !== scene.hovered) continue;
    pen.strokeStyle = token(id === scene.current ? "--text" : "--text-faint");
    pen.lineWidth = 1.5;
    pen.beginPath();
    pen.arc(...placeOf(scene, position), 7.5, 0, 2 * Math.PI);
    pen.stroke();
  }
}

function isClose(spots: PlacedSpot[]): boolean {
  const across = spots.map(({ at }) => at[0]);
  return Math.max(...across) - Math.min(...across) > CLOSE;
}

/** In the order of their claim to a place: what is selected or pointed at comes first. */
function labelsOf(scene: Scene): Label[] {
  const { world, current, hovered, spots, hoveredSpot } = scene;
  const isChief = ({ id }: PlacedAgent) => id === current || id === hovered;
  const name = (agent: PlacedAgent): Label => ({
    text: agent.id === hovered ? [agent.name, ...agent.active.map(lastName)].join(" · ") : agent.name,
    at: placeOf(scene, agent.position),
    gap: isChief(agent) ? 10 : 6,
    color: token(isChief(agent) ? "--text" : "--text-dim"),
    isNeeded: isChief(agent),
  });
  const caption = ({ text, points: [point], color, agent }: Shape): Label[] =>
    text && point
      ? [
          {
            text,
            at: placeOf(scene, point),
            gap: 6,
            color: color ?? token(agent === SCENERY ? "--text-faint" : "--changed"),
          },
        ]
      : [];
  return [
    ...world.agents.filter(isChief).map(name),
    ...spotLabels(spots, hoveredSpot, isClose(spots)),
    ...world.shapes.filter(({ agent }) => agent === current).flatMap(caption),
    ...(world.agents.length > MOST_NAMED ? [] : world.agents.filter((agent) => !isChief(agent)).map(name)),
    ...world.shapes.filter(({ agent }) => agent !== current).flatMap(caption),
  ];
}

/** What labels keep clear of: the scale or the key, the agents unless they are a crowd, labeled shapes, and the candidates. */
function obstaclesOf(scene: Scene): Bounds[] {
  const { world, size, spots, current } = scene;
  const around = ([x, y]: Flat, reach: number): Bounds => [x - reach, y - reach, x + reach, y + reach];
  const agents = world.agents.length > MOST_ROUND ? [] : world.agents;
  const avoided = isClose(spots) ? spots : spots.filter(({ isWinner }) => isWinner);
  return [
    [0, size.height - 18, spots.length ? size.width : 110, size.height],
    ...agents.map(({ id, position }) => around(placeOf(scene, position), id === current ? 7 : 4)),
    ...world.shapes.flatMap(({ shape, text, points: [point] }) =>
      text && point && shape !== "text" ? [around(placeOf(scene, point), 3)] : [],
    ),
    ...avoided.map(({ at, isWinner }) => around(at, isWinner ? 6 : 2)),
  ];
}
