/** One agent over time: a row for each layer and level of a tree, then its messages, log lines and errors. */

import "./timeline.css";
import { useMemo } from "react";
import { getTimeline, type Session, type Timeline } from "../api";
import type { Moment } from "../app/useMoment";
import type { Playhead } from "../app/usePlayhead";
import { outlineOf } from "../outline";
import { IconButton } from "../ui/Icon";
import { Panel } from "../ui/Panel";
import { type Answer, useQuery } from "../useQuery";
import { count } from "../words";
import { Overview } from "./Overview";
import { layerRows, markRows, ROW_HEIGHT } from "./rows";
import { Tracks } from "./Tracks";
import { Transport } from "./Transport";
import type { View } from "./useView";

const DELAY_MS = 200;
const HEAD_AND_RULER = 56;

interface Props {
  session: Session;
  agent: number | null;
  moment: Moment | null;
  isMomentOld: boolean;
  /** Over the whole session, whose last tick was then `until`. */
  answer: Answer<Timeline & { until: number }>;
  playhead: Playhead;
  view: View;
  onChange(forward: boolean): void;
}

/** A CSS height that shows every row, within reason. Most brains get the least, so the layout seldom moves. */
export function heightFor(timeline: Timeline | undefined): string {
  const rows = timeline ? layerRows(timeline).length + markRows(timeline.marks).length : 0;
  return `clamp(168px, ${HEAD_AND_RULER + rows * ROW_HEIGHT}px, 36%)`;
}

export function TimelinePanel({
  session,
  agent,
  moment,
  isMomentOld,
  answer,
  playhead,
  view,
  onChange,
}: Props) {
  const whole = answer.data;
  const [first, last] = [Math.floor(view.first), Math.ceil(view.last)];
  // When the whole has too many marks to send, those in view are asked for again.
  const closer = useQuery(
    whole?.omitted ? agent : null,
    `${first} ${last}`,
    (signal) => getTimeline(agent ?? 0, first, last, signal),
    DELAY_MS,
  );
  const { marks, omitted } = closer.data ?? whole ?? {};
  const layers = useMemo(() => layerRows(whole), [whole]);
  const rows = useMemo(() => [...layers, ...markRows(marks ?? [])], [layers, marks]);
  const { tick } = playhead;
  const error = answer.error ?? closer.error;
  // A game that runs on does not outdate the past that the playhead is in.
  const isBehind = whole ? answer.isOld && tick >= whole.until : agent !== null && !error;

  const tools = (
    <>
      {error && (
        <span className="tag clip" data-tone="danger">
          {error}
        </span>
      )}
      {!!omitted && <span className="tag">Zoom in for {count(omitted)} more marks</span>}
      {session.gaps.length > 0 && (
        <span className="tag" data-tone="warning">
          Hatched ticks were dropped
        </span>
      )}
      <Overview session={session} view={view} tick={tick} />
      <IconButton icon="minus" label="Zoom out" shortcut="-" onClick={() => view.zoom(2, tick)} />
      <IconButton icon="plus" label="Zoom in" shortcut="+" onClick={() => view.zoom(0.5, tick)} />
      <IconButton icon="fit" label="Fit the timeline" shortcut="0" onClick={view.fit} />
    </>
  );
  return (
    <Panel
      label="Timeline"
      tools={tools}
      isOld={isBehind || closer.isOld || isMomentOld}
      head={<Transport session={session} playhead={playhead} now={moment?.frame.now} onChange={onChange} />}
    >
      <Tracks
        session={session}
        rows={rows}
        colors={moment ? outlineOf(moment.definition).colors : undefined}
        view={view}
        tick={tick}
        active={moment?.frame.active ?? []}
        onSeek={playhead.seek}
      />
    </Panel>
  );
}
