/** The timeline as a list that can be read and searched: what was entered, heard, logged and raised. */

import "./history.css";
import { useMemo, useState } from "react";
import type { Definition, Timeline } from "../api";
import { type Description, describe } from "../inspector/describe";
import { countWhile } from "../numbers";
import { outlineOf } from "../outline";
import { fullName, type Span } from "../timeline/ticks";
import { Notice } from "../ui/Panel";
import { VirtualList } from "../ui/VirtualList";
import { count, several } from "../words";

const ROW_HEIGHT = 22;

type Line = Description & { tick: number };

interface Props {
  timeline: Timeline;
  definition: Definition;
  tick: number;
  onSeek(tick: number): void;
}

function linesOf({ lanes, branches, marks }: Timeline, definition: Definition): Line[] {
  const outline = outlineOf(definition);
  const entries = [...lanes, ...branches].flatMap(({ spans }: { spans: Span[] }) =>
    spans.map(
      (span): Line => ({
        tick: span.first,
        tag: span.place === undefined ? "active" : "branch",
        tone: "active",
        title: fullName(span),
        detail: `for ${several(span.last + 1 - span.first, "tick")}`,
      }),
    ),
  );
  const lines = marks.map(({ tick, event }) => ({ tick, ...describe(event, outline) }));
  return [...lines, ...entries].sort((a, b) => a.tick - b.tick);
}

export function History({ timeline, definition, tick, onSeek }: Props) {
  const [search, setSearch] = useState("");
  const lines = useMemo(() => {
    const words = search.toLowerCase().split(/\s+/);
    return linesOf(timeline, definition).filter(({ tag, title, detail = "" }) => {
      const text = `${tag} ${title} ${detail}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
  }, [timeline, definition, search]);
  const latest = countWhile(lines, (line) => line.tick <= tick) - 1;

  function row(index: number) {
    const line = lines[index] as Line;
    return (
      <button
        key={index}
        type="button"
        className="history-line"
        style={{ height: ROW_HEIGHT }}
        data-tone={line.tone}
        data-ahead={index > latest}
        aria-current={line.tick === lines[latest]?.tick}
        title={line.title}
        onClick={() => onSeek(line.tick)}
      >
        <span className="mono faint">{line.tick}</span> <span className="tag">{line.tag}</span>{" "}
        <span className="clip">
          {line.title} <span className="faint">{line.detail}</span>
        </span>
      </button>
    );
  }

  return (
    <div className="history">
      <div className="history-bar">
        <input
          type="search"
          aria-label="Search the history"
          placeholder="Filter by state, branch, message, level, category or text"
          spellCheck={false}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <span className="faint">
          {several(lines.length, "line")}
          {timeline.omitted > 0 && `, and ${count(timeline.omitted)} left out`}
        </span>
      </div>
      {lines.length ? (
        <VirtualList key={search} length={lines.length} rowHeight={ROW_HEIGHT} reveal={latest}>
          {row}
        </VirtualList>
      ) : (
        <Notice title={search ? "No line matches" : "Nothing has happened yet"} />
      )}
    </div>
  );
}
