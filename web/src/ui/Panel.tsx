/** The frame around each part of the page, its tabs, and what it shows when it has nothing else to. */

import { Component, type ReactNode, useState } from "react";
import { IconButton } from "./Icon";

export type Tone = "plain" | "accent" | "active" | "changed" | "message" | "warning" | "danger";

interface PanelProps {
  label: string;
  /** Takes the place of the title. */
  head?: ReactNode;
  tools?: ReactNode;
  canEnlarge?: boolean;
  /** What it shows is out of date, and is being loaded again. */
  isOld?: boolean;
  children: ReactNode;
}

export function Panel({ label, head, tools, canEnlarge, isOld, children }: PanelProps) {
  const [enlarged, setEnlarged] = useState(false);
  return (
    <section className="panel" aria-label={label} data-enlarged={enlarged}>
      <header className="panel-head">
        {head ?? <h2 className="panel-title">{label}</h2>}
        <span className="grow" />
        {isOld && <OldTag />}
        {tools}
        {canEnlarge && (
          <IconButton
            icon={enlarged ? "shrink" : "enlarge"}
            label={enlarged ? "Shrink" : "Enlarge"}
            onClick={() => setEnlarged(!enlarged)}
          />
        )}
      </header>
      <div className="panel-body" aria-busy={isOld}>
        <Guard>{children}</Guard>
      </div>
    </section>
  );
}

/** Goes with `aria-busy`, which dims what is old. */
export function OldTag({ tick }: { tick?: number }) {
  return (
    <span className="tag old" data-tone="warning" title="A newer answer is loading">
      old{tick !== undefined && `: tick ${tick}`}
    </span>
  );
}

interface TabsProps<Name extends string> {
  names: readonly Name[];
  current: Name;
  counts?: Partial<Record<Name, number>>;
  onChange: (name: Name) => void;
}

export function Tabs<Name extends string>({ names, current, counts, onChange }: TabsProps<Name>) {
  return (
    <div className="tabs" role="tablist">
      {names.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === current}
          onClick={() => onChange(name)}
        >
          {name}
          {counts?.[name] !== undefined && (
            <span className="tag" data-tone={counts[name] ? "changed" : undefined}>
              {counts[name]}
            </span>
          )}
        </button>
      ))}
    </div>
  );
}

export function Notice({ title, tone, children }: { title: string; tone?: Tone; children?: ReactNode }) {
  return (
    <div className="notice" role="status" data-tone={tone}>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Keeps a fault in one panel from blanking the whole page. */
class Guard extends Component<{ children: ReactNode }, { fault: string | null }> {
  override state = { fault: null as string | null };

  static getDerivedStateFromError(error: unknown) {
    return { fault: String(error) };
  }

  override render() {
    if (this.state.fault === null) return this.props.children;
    return (
      <Notice title="This panel failed" tone="danger">
        {this.state.fault}{" "}
        <button type="button" className="link" onClick={() => this.setState({ fault: null })}>
          Try again
        </button>
      </Notice>
    );
  }
}
