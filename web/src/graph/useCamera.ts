import { useReactFlow, type Viewport } from "@xyflow/react";
import { useCallback, useEffect, useEffectEvent, useRef, useState } from "react";
import { clamp } from "../numbers";
import { flatten, isMark } from "./boxes";
import {
  filled,
  isInView,
  LEAST_ZOOM,
  lastTaken,
  locate,
  lookAt,
  MOST_ZOOM,
  readableZoom,
  readsWhole,
  union,
  zoomToFit,
} from "./camera";
import type { Area, Layout, PlacedBox } from "./layout";
import type { Lights } from "./lights";
import { rowArea, type Size } from "./measure";

/** An edited drawing is kept whole in view until it would be smaller than this. */
const WORKABLE = 0.7;
/** A box that an edit moves further than this has been put somewhere else. */
const NUDGE = 120;

interface Options {
  /** An edited drawing gets new layouts all the time, through which the view holds on to the selection. */
  isEdited?: boolean;
  /** Whether to zoom in on a new selection that is too small to read. */
  approaches?: boolean;
}

/** Fits the drawing, follows what is active, and brings the selection into view. */
export function useCamera(
  layout: Layout | undefined,
  panel: Size,
  lights: Lights,
  selected: string | null,
  { isEdited, approaches }: Options = {},
) {
  const flow = useReactFlow();
  const [isFollowing, setFollowing] = useState(true);
  const [hasLooked, setHasLooked] = useState(false);
  const [missesTaken, setMissesTaken] = useState(false);
  /** The box that was just folded or opened. It stays where it is on the screen. */
  const anchor = useRef<PlacedBox>(undefined);
  /** Where the view is heading, since a glide may be under way. */
  const goal = useRef<Viewport>(undefined);
  const shownSelection = useRef(selected);
  const fitted = useRef<Viewport>(undefined);
  const fitsNext = useRef(false);
  const lastLayout = useRef(layout);

  const viewport = () => goal.current ?? flow.getViewport();
  const isReady = layout !== undefined && panel.width > 0 && panel.height > 0;
  const active = (layout?.boxes ?? []).filter(({ box }) => {
    const isOn = (each: typeof box) => !isMark(each) && lights.isRunning(each.id);
    return isOn(box) && !box.children.some(isOn);
  });
  const activeAreas = active.map((placed) => {
    const row = placed.box.rows.findLastIndex(({ part }) => lights.isRunning(part.id));
    return row >= 0 && placed.height > panel.height ? rowArea(placed, row) : placed;
  });

  function go(to: Viewport, glides = hasLooked): void {
    goal.current = to;
    const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    flow.setViewport(to, { duration: glides && !isCalm ? 220 : 0, interpolate: "linear" });
  }

  /** Shows the first of these that fits, which are ever smaller. */
  function show(choices: Area[], zoom: number): void {
    const area = choices.find((each) => zoomToFit(each, panel) >= zoom) ?? choices.at(-1);
    if (!layout || !area) return;
    const now = viewport();
    if (!hasLooked || zoom !== now.zoom || !isInView(area, now, panel)) go(lookAt(area, layout, panel, zoom));
  }

  function showActive(zoom: number): void {
    const [first] = activeAreas;
    if (!first || !layout) return;
    const guards = layout.links.flatMap(({ link, label }) =>
      label && active.some(({ box }) => box.id === link.source) ? [label] : [],
    );
    const around = layout.boxes.filter(({ box }) => !isMark(box) && lights.isRunning(box.id));
    const { labels, wholes } = lastTaken(layout, lights);
    const least = [...activeAreas, ...labels];
    const all = [...least, ...guards];
    const choices = [
      ...around.map((outer) => [outer, ...all, ...wholes]),
      [...all, ...wholes],
      [...least, ...wholes],
      ...around.map((outer) => [outer, ...all]),
      all,
      least,
      [...activeAreas, ...guards],
      activeAreas,
      [first],
    ];
    show(choices.map(union), zoom);
    setMissesTaken(labels.some((label) => !isInView(label, viewport(), panel)));
  }

  function fit(glides = hasLooked): void {
    if (!layout) return;
    fitted.current = lookAt({ x: 0, y: 0, ...layout }, layout, panel, zoomToFit(layout, panel));
    go(fitted.current, glides);
    setMissesTaken(false);
  }

  function zoomToActive(): void {
    if (!layout) return;
    if (!active.length || readsWhole(layout, panel)) fit();
    else showActive(readableZoom(layout));
  }

  /** Keeps the selection where it is on the screen, or else the nearest box around it that was there before. */
  function holdSelection(next: Layout): void {
    const found = selected === null ? undefined : locate(next, selected);
    const isAround = ({ box }: PlacedBox) => found !== undefined && flatten(box).includes(found.placed.box);
    const old = new Map(lastLayout.current?.boxes.map((placed) => [placed.box.id, placed]));
    const after = next.boxes.findLast((placed) => isAround(placed) && old.has(placed.box.id));
    const before = after && old.get(after.box.id);
    if (before && after) keepInPlace(before, after);
    const isRearranged = !before || !after || Math.hypot(after.x - before.x, after.y - before.y) > NUDGE;
    if (isFollowing || isRearranged) go(filled(viewport(), next, panel), false);
    if (found) show([found.whole, found.corner], viewport().zoom);
  }

  function keepInPlace(before: Area, after: Area): void {
    const { x, y, zoom } = viewport();
    go({ x: x + (before.x - after.x) * zoom, y: y + (before.y - after.y) * zoom, zoom }, false);
  }

  const onLayout = useEffectEvent((next: Layout) => {
    const before = anchor.current;
    const after = next.boxes.find(({ box }) => box.id === before?.box.id);
    anchor.current = undefined;
    if (before && after) {
      keepInPlace(before, after);
      show([after], viewport().zoom);
    } else if (isEdited) {
      if (!hasLooked || (isFollowing && zoomToFit(next, panel) >= WORKABLE)) fit(false);
      else holdSelection(next);
    } else if (fitsNext.current) fit();
    else if (isFollowing) zoomToActive();
    else if (shownSelection.current === selected) fit();
    fitsNext.current = false;
    lastLayout.current = next;
    setHasLooked(true);
  });
  useEffect(() => {
    if (layout && isReady) onLayout(layout);
  }, [layout, isReady]);

  const onResize = useEffectEvent((_: Size) => {
    if (!layout || !hasLooked || !isReady) return;
    if (goal.current === fitted.current && (isEdited || readsWhole(layout, panel))) fit(false);
    else if (isEdited) holdSelection(layout);
  });
  useEffect(() => onResize(panel), [panel]);

  const onActive = useEffectEvent(() => hasLooked && showActive(viewport().zoom));
  const activeKey = [...activeAreas.map(({ x, y }) => `${x},${y}`), ...lights.taken].join();
  const followed = useRef({ layout, activeKey });
  useEffect(() => {
    // A new layout moves every box; only a change of what is active should move the view.
    if (isFollowing && followed.current.layout === layout && panel.width > 0) onActive();
    followed.current = { layout, activeKey };
  }, [activeKey, layout, isFollowing, panel]);

  const onSelected = useEffectEvent((id: string) => {
    const found = layout && locate(layout, id);
    if (!found) return;
    shownSelection.current = id;
    const choices = [found.whole, found.corner];
    if (approaches && viewport().zoom < WORKABLE && found.placed !== layout.boxes[0])
      show(choices, clamp(zoomToFit(found.whole, panel), WORKABLE, readableZoom(layout)));
    else if (!isInView(found.corner, viewport(), panel)) show(choices, viewport().zoom);
  });
  useEffect(() => {
    if (selected === null) shownSelection.current = null;
    else if (layout && isReady && selected !== shownSelection.current) onSelected(selected);
  }, [selected, layout, isReady]);

  /** For when the user has moved the view. */
  const release = useCallback(() => {
    goal.current = undefined;
    setFollowing(false);
  }, []);

  return {
    isFollowing,
    hasLooked,
    /** Whether the last transition is too far from what is active for both to be followed. */
    missesTaken: isFollowing && missesTaken,
    fitNextLayout() {
      fitsNext.current = true;
    },
    fit() {
      if (isEdited) setFollowing(true);
      fit();
    },
    follow(isOn: boolean) {
      setFollowing(isOn);
      if (isOn) zoomToActive();
    },
    zoomBy(factor: number) {
      if (isEdited) setFollowing(false);
      const { x, y, zoom } = viewport();
      const next = Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, zoom * factor));
      const about = (offset: number, side: number) => side / 2 - ((side / 2 - offset) * next) / zoom;
      go({ x: about(x, panel.width), y: about(y, panel.height), zoom: next });
    },
    holdOn(id: string) {
      anchor.current = layout?.boxes.find(
        ({ box }) => box.id === id || box.rows.some(({ part }) => part.id === id),
      );
    },
    release,
  };
}

export type Camera = ReturnType<typeof useCamera>;
