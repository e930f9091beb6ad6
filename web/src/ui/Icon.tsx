/** The page's icons, drawn on a grid of 16. */

import type { MouseEventHandler } from "react";

const FILLED = {
  play: "M4.5 2.5v11l9-5.5z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  first: "M3 3h1.6v10H3zM13 3v10L5.5 8z",
  last: "M11.4 3H13v10h-1.6zM3 3v10l7.5-5z",
  breakpoint: "M8 3.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9z",
};

const STROKED = {
  back: "M10 3.5L5.5 8l4.5 4.5",
  forward: "M6 3.5L10.5 8 6 12.5",
  previous: "M8 4L4 8l4 4M12.5 4l-4 4 4 4",
  next: "M8 4l4 4-4 4M3.5 4l4 4-4 4",
  step: "M2.5 8H10M7 4.5L10.5 8 7 11.5M13 3.5v9",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.5 10.5l3 3",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  follow: "M8 4a4 4 0 100 8 4 4 0 000-8zM8 1.5V6M8 10v4.5M1.5 8H6M10 8h4.5",
  enlarge: "M9.5 3H13v3.5M13 3L9.5 6.5M6.5 13H3V9.5M3 13l3.5-3.5",
  shrink: "M13 7H9V3M9 7l4.5-4.5M3 9h4v4M7 9l-4.5 4.5",
  plus: "M3.5 8h9M8 3.5v9",
  minus: "M3.5 8h9",
  close: "M4 4l8 8M12 4l-8 8",
  edit: "M3 13l.6-3L11 2.6 13.4 5 6 12.4z",
  undo: "M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 010 7H7",
  redo: "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 000 7h3",
  keyboard: "M1.5 4h13v8.5h-13zM5 10h6M4.5 7h.1M8 7h.1M11.5 7h.1",
};

export type IconName = keyof typeof FILLED | keyof typeof STROKED;

const PATHS = { ...FILLED, ...STROKED };

export function Icon({ name }: { name: IconName }) {
  const paint = name in FILLED ? { fill: "currentColor" } : { fill: "none", stroke: "currentColor" };
  return (
    <svg width="14" height="14" viewBox="0 0 16 16" aria-hidden="true" style={{ flex: "none" }}>
      <path d={PATHS[name]} strokeWidth="1.5" strokeLinecap="round" strokeLinejoin="round" {...paint} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  shortcut?: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: MouseEventHandler;
}

export function IconButton({ icon, label, shortcut, pressed, disabled, onClick }: IconButtonProps) {
  return (
    <button
      type="button"
      className="icon-button"
      aria-label={label}
      aria-pressed={pressed}
      title={shortcut ? `${label} (${shortcut})` : label}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
