/** Searches an agent's timeline by tick. */

import type { Lane, Timeline } from "../api";
import { seriesColor } from "../colors";
import { countWhile } from "../numbers";
import { paths } from "../words";

/** Only a branch of a tree has a `place`. */
export type Span = Lane["spans"][number] & { place?: number };

export const colorOf = ({ path, place }: Span, colors: Map<string, string> | undefined) =>
  place === undefined ? colors?.get(path) : seriesColor(place);

/** A state's or behavior's path, or a branch's name after the path of its tree. */
export function fullName({ path, name, place }: Span): string {
  if (place === undefined) return paths([path]);
  const [around] = path.split("#");
  return around ? `${paths([around])} › ${name}` : name;
}

export function spanAt<Each extends Span>(spans: Each[], tick: number): Each | undefined {
  const span = spans[countWhile(spans, ({ last }) => last < tick)];
  return span && span.first <= tick ? span : undefined;
}

/** Like `spanAt`, but also right in a live game, whose playhead is a little ahead of its spans. */
export function activeSpan<Each extends Span>(
  spans: Each[],
  tick: number,
  active: string[],
): Each | undefined {
  const span = spans[countWhile(spans, ({ first }) => first <= tick) - 1];
  if (span?.place !== undefined) return spanAt(spans, tick);
  return span && active.some((path) => `${path}/`.startsWith(`${span.path}/`)) ? span : undefined;
}

/** The ticks at which a state, behavior or branch began, or a message, log line or error came. */
function changes({ lanes, branches, marks }: Timeline): number[] {
  const starts = [...lanes, ...branches].flatMap(({ spans }) => spans.map(({ first }) => first));
  return [...starts, ...marks.map(({ tick }) => tick)].sort((a, b) => a - b);
}

export function changeAfter(timeline: Timeline, tick: number): number | undefined {
  return changes(timeline).find((change) => change > tick);
}

export function changeBefore(timeline: Timeline, tick: number): number | undefined {
  return changes(timeline).findLast((change) => change < tick);
}
