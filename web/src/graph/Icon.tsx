/** Line icons on a grid of 12. */

const PATHS = {
  action: "M3.5 2.5v7l6-3.5z",
  any: "M6 1.5v9M2.1 3.75l7.8 4.5M9.9 3.75l-7.8 4.5",
  bars: "M2 2.5h8M2 6h5.5M2 9.5h3",
  bolt: "M7 1 2.5 7H6l-1 4 4.5-6H6z",
  check: "m2.5 6.3 2.4 2.4 4.6-5.2",
  clock: "M6 1.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M6 3.6V6l1.7 1.1",
  closed: "m4.5 2.5 3.5 3.5-3.5 3.5",
  condition: "M6 1.5 10.5 6 6 10.5 1.5 6z",
  cross: "m3 3 6 6M9 3 3 9",
  curve: "M1.5 10C7 10 5 2 10.5 2",
  dot: "M6 5.3a.7.7 0 1 0 0 1.4.7.7 0 0 0 0-1.4",
  final: "M6 1a5 5 0 1 0 0 10A5 5 0 0 0 6 1M6 4.2a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6M6 5.4v1.2",
  history: "M1.8 4.4A4.5 4.5 0 1 1 1.7 7.4M1.5 1.8v2.8h2.8",
  hourglass: "M3 1.5h6M3 10.5h6M3.7 1.5c0 4.5 4.6 4.5 4.6 9M8.3 1.5c0 4.5-4.6 4.5-4.6 9",
  initial: "M2.5 11V1.5h7L7.5 4l2 2.5h-7",
  lock: "M2.5 5.5h7v5h-7zM4 5.5V3.5a2 2 0 0 1 4 0v2",
  machine: "M1.5 1.5h4v3h-4zM6.5 7.5h4v3h-4zM3.5 4.5V9h3",
  minus: "M2.5 6h7",
  open: "m2.5 4.5 3.5 3.5 3.5-3.5",
  pair: "M3.3 2.2a1.4 1.4 0 1 0 0 2.8 1.4 1.4 0 0 0 0-2.8M8.7 2.2a1.4 1.4 0 1 0 0 2.8 1.4 1.4 0 0 0 0-2.8M1 10a2.3 3 0 0 1 4.6 0M6.4 10a2.3 3 0 0 1 4.6 0",
  parallel: "M4 1.5v9M8 1.5v9",
  plus: "M2.5 6h7M6 2.5v7",
  random: "M2 2h8v8H2zM4.3 4.3h.01M7.7 7.7h.01M6 6h.01",
  repeat: "M10.2 4.4A4.5 4.5 0 1 0 10.3 7.4M10.5 1.8v2.8H7.7",
  selector: "M3.8 4a2.2 2.2 0 1 1 3.3 1.9C6.3 6.4 6 6.8 6 7.7M6 10h.01",
  sequence: "M1.5 6h9M7.5 3l3 3-3 3",
  stop: "M3 3h6v6H3z",
  use: "M5 2.5H2v7.5h7.5V7M5.5 6.5l5-5M7.5 1.5h3v3",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name, className = "" }: { name: IconName; className?: string }) {
  return (
    <svg className={`graph-icon ${className}`} viewBox="0 0 12 12" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
