import type { Mark } from "../api";
import { describe } from "../inspector/describe";
import { count } from "../words";
import { fullName, type Span } from "./ticks";

const MOST_MARKS = 5;

interface Props {
  x: number;
  y: number;
  span: Span | undefined;
  marks: Mark[];
}

/** Says what is under the pointer. */
export function Tooltip({ x, y, span, marks }: Props) {
  if (!span && !marks.length) return null;
  const side = x < innerWidth / 2 ? { left: x + 10 } : { right: innerWidth - x + 10 };
  return (
    <div className="tooltip" role="tooltip" style={{ ...side, bottom: innerHeight - y + 10 }}>
      {span && (
        <p>
          <b>{fullName(span)}</b>
          <br />
          <span className="dim">
            ticks {span.first} to {span.last} ({count(span.last + 1 - span.first)})
          </span>
        </p>
      )}
      {marks.slice(0, MOST_MARKS).map(({ tick, event }, index) => {
        const { tone, title, detail } = describe(event);
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: marks have no id
          <p key={index} data-tone={tone}>
            <span className="tag">{tick}</span> <b>{title}</b> <span className="dim">{detail}</span>
          </p>
        );
      })}
      {marks.length > MOST_MARKS && <p className="faint">and {marks.length - MOST_MARKS} more</p>}
    </div>
  );
}
