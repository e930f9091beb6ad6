import type { ReactNode } from "react";
import type { Session } from "../api";
import { Icon, IconButton } from "../ui/Icon";
import type { Tone } from "../ui/Panel";
import type { Link } from "./useSession";

interface Props {
  link: Link;
  session: Session;
  onEdit: (() => void) | undefined;
  onHelp(): void;
  children: ReactNode;
}

function statusOf({ live }: Session, isLost: boolean): [string, Tone] {
  if (isLost) return ["Disconnected", "danger"];
  if (!live) return ["Recording", "plain"];
  return live.paused ? ["Paused", "changed"] : ["Live", "active"];
}

export function Brand() {
  return (
    <>
      <svg width="18" height="18" viewBox="0 0 18 18" aria-hidden="true">
        <path d="M2 1.5l4.5 3.5h5L16 1.5V10l-7 6.5L2 10z" fill="var(--warning)" />
        <path d="M4.5 8.5l3 1.2v1.5zM13.5 8.5l-3 1.2v1.5z" fill="var(--bg)" />
      </svg>
      <h1>cunning</h1>
    </>
  );
}

export function TopBar({ link, session, onEdit, onHelp, children }: Props) {
  const [status, tone] = statusOf(session, link.isLost);
  return (
    <header className="top-bar">
      <Brand />
      <span className="dim clip">{session.title}</span>
      <span className="tag top-status" data-tone={tone} role="status">
        {status}
      </span>
      {link.isLost ? (
        <p className="top-alert clip" role="alert" data-tone="danger">
          {link.refusal ??
            `The connection is lost, and this is the last that was seen. If the ${
              session.live ? "game" : "debugger"
            } has restarted, open the new address that it printed.`}
        </p>
      ) : (
        children
      )}
      {session.new_run !== null && !link.isLost && (
        <>
          <p className="top-alert clip" role="alert" data-tone="warning">
            There is a new run in {session.new_run}.
          </p>
          <button type="button" className="button" onClick={link.showNewRun}>
            Open the new run
          </button>
        </>
      )}
      <span className="grow" />
      {onEdit && (
        <button type="button" className="button" title="Edit this agent's asset (E)" onClick={onEdit}>
          <Icon name="edit" /> Edit
        </button>
      )}
      <IconButton icon="keyboard" label="Keyboard and mouse" shortcut="?" onClick={onHelp} />
    </header>
  );
}
