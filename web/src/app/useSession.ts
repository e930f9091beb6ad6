/** The page's link to the server, which reconnects when it breaks. */

import { useCallback, useEffect, useRef, useState } from "react";
import {
  ApiError,
  type Command,
  type Connection,
  connect,
  getSession,
  openNewRun,
  type Session,
  sendCommand,
} from "../api";

const POLL_MS = 1500;
/** Agents stay traced after the user looks at another, so that their history is there on coming back. */
const MOST_WATCHED = 8;

interface State {
  session: Session | null;
  /** Grows whenever the session changes, or a paused game is told to do something. */
  revision: number;
  isLost: boolean;
  refusal: string | null;
}

export interface Link extends State {
  watch(agent: number): void;
  command(command: Command): Promise<void>;
  showNewRun(): void;
}

const lost =
  (error: unknown) =>
  (old: State): State => ({ ...old, isLost: true, refusal: refusalIn(error, old.session) });

function refusalIn(error: unknown, session: Session | null): string | null {
  if (!(error instanceof ApiError)) return null;
  if (error.status !== 403 || !session) return error.message;
  // The token was right before, so another server has taken the port.
  const who = session.live ? "game" : "debugger";
  return `The ${who} has restarted, and this page shows the run before. Open the new address that it printed.`;
}

export function useSession(): Link {
  const [state, setState] = useState<State>({ session: null, revision: 0, isLost: false, refusal: null });
  const [runsOpened, setRunsOpened] = useState(0);
  const connection = useRef<Connection>(null);
  const watched = useRef<number[]>([]);

  const accept = useCallback((session: Session) => {
    setState((old) => {
      const isSame = !session.live && !old.isLost && JSON.stringify(session) === JSON.stringify(old.session);
      return isSame ? old : { session, revision: old.revision + 1, isLost: false, refusal: null };
    });
  }, []);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a late answer about the run before must be dropped
  useEffect(() => {
    const controller = new AbortController();
    let timer: number | undefined;

    function lose(error?: unknown) {
      if (controller.signal.aborted) return;
      setState(lost(error));
      timer = setTimeout(open, POLL_MS);
    }

    function open() {
      getSession(controller.signal).then((session) => {
        accept(session);
        if (session.live) {
          connection.current = connect(accept, lose);
          connection.current.watch(watched.current);
        } else {
          // A file may still be growing, and this also notices a server that has gone.
          timer = setTimeout(open, POLL_MS);
        }
      }, lose);
    }

    open();
    return () => {
      controller.abort();
      clearTimeout(timer);
      connection.current?.close();
    };
  }, [accept, runsOpened]);

  const watch = useCallback((agent: number) => {
    watched.current = [agent, ...watched.current.filter((id) => id !== agent)].slice(0, MOST_WATCHED);
    connection.current?.watch(watched.current);
  }, []);

  // The socket alone brings sessions, so that they arrive in order.
  const command = useCallback(async (given: Command) => {
    await sendCommand(given);
    setState((old) => ({ ...old, revision: old.revision + 1 }));
  }, []);

  const showNewRun = useCallback(() => {
    openNewRun().then(
      () => setRunsOpened((count) => count + 1),
      (error) => setState(lost(error)),
    );
  }, []);

  return { ...state, watch, command, showNewRun };
}
