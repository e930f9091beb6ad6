/** What `find_position` tried: the eligible spots by score, the winner, and those that were ruled out. */

import type { Point, PositionQuery, Spot } from "../api";
import { type Pen, token } from "../ui/canvas";
import { scoreInWords } from "../utility/ranking";
import type { Flat } from "./camera";
import type { Label } from "./labels";

export type PlacedSpot = Spot & { at: Flat; isWinner: boolean };

/** Labeling more than these would only fill the view with numbers. */
const MOST_LABELED = 100;

/** Best first. A candidate that is a thing with no position is left out. */
export function placeSpots(query: PositionQuery | null, place: (point: Point) => Flat): PlacedSpot[] {
  return (query?.candidates ?? [])
    .flatMap((spot, index) =>
      spot.point ? [{ ...spot, at: place(spot.point), isWinner: index === query?.winner }] : [],
    )
    .sort((a, b) => Number(b.score) - Number(a.score));
}

export function paintSpots(pen: Pen, spots: PlacedSpot[]) {
  const best = Number(spots[0]?.score);
  pen.lineWidth = 1.25;
  for (const { at, score, veto, isWinner } of spots.toReversed()) {
    const [x, y] = at;
    pen.beginPath();
    if (veto === null) {
      const share = Number(score) / best || 1;
      pen.fillStyle = pen.strokeStyle = token("--active");
      pen.globalAlpha = isWinner ? 1 : 0.25 + 0.65 * share;
      // A square, so as not to look like an agent.
      const half = 1 + 2 * share;
      pen.fillRect(x - half, y - half, 2 * half, 2 * half);
      if (!isWinner) continue;
      pen.rect(x - 6, y - 6, 12, 12);
    } else {
      pen.strokeStyle = token(toneOf(veto));
      pen.globalAlpha = 0.8;
      for (const side of [-2, 2]) {
        pen.moveTo(x - 2, y - side);
        pen.lineTo(x + 2, y + side);
      }
    }
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

const toneOf = (veto: string) => (veto === "unreachable" ? "--text-faint" : "--danger");

export const vetoInWords = (veto: string) => (veto === "unreachable" ? veto : `vetoed by ${veto}`);

/** The winner and the one under the pointer are always labeled, and the scores of the rest if `isClose`. */
export function spotLabels(spots: PlacedSpot[], hovered: PlacedSpot | undefined, isClose: boolean): Label[] {
  const others = isClose ? spots.filter(({ veto }) => veto === null).slice(0, MOST_LABELED) : [];
  const needed = [...(hovered ? [hovered] : []), ...spots.filter(({ isWinner }) => isWinner)];
  return [...new Set([...needed, ...others])].map((spot) => {
    const { at, target, score, veto, isWinner } = spot;
    const name = spot === hovered && typeof target === "string" ? `${target} ` : "";
    const verdict =
      veto === null ? `${isWinner ? "won " : ""}${scoreInWords(Number(score))}` : vetoInWords(veto);
    const color = token(veto === null ? "--active" : toneOf(veto));
    return { text: name + verdict, at, gap: isWinner ? 8 : 4, color, isNeeded: needed.includes(spot) };
  });
}
