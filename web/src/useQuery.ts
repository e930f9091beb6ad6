/** Keeps an answer from the server up to date, however fast the question changes. */

import { useEffect, useEffectEvent, useRef, useState } from "react";
import { ApiError } from "./api";

const RETRY_MS = 1000;

export interface Answer<Data> {
  data?: Data;
  /** The server's refusal. */
  error?: string;
  /** Whether this answers an earlier version of the question, while the latest is loading. */
  isOld?: boolean;
}

/**
 * A new `subject` (another agent) forgets the answer; a null one asks nothing. A new `version` (another tick)
 * keeps the old answer on screen until the new one comes. One request is under way at a time, `delayMs` after
 * the one before, so scrubbing skips ticks and never builds a queue.
 */
export function useQuery<Data>(
  subject: string | number | null,
  version: string | number,
  load: (signal: AbortSignal) => Promise<Data>,
  delayMs = 0,
): Answer<Data> {
  const [answer, setAnswer] = useState<Answer<Data> & { subject?: typeof subject; version?: typeof version }>(
    {},
  );
  const question = useEffectEvent(() => ({ version, load, delayMs }));
  const wake = useRef<(version: string | number) => void>(null);

  useEffect(() => {
    if (subject === null) return;
    const controller = new AbortController();
    const { signal } = controller;
    let answered: string | number | undefined;
    let isBusy = false;

    async function catchUp() {
      isBusy = true;
      for (let next = question(); !signal.aborted && next.version !== answered; next = question()) {
        const result = await next.load(signal).then(
          (data) => ({ data }),
          // A token that has stopped working is a server that has gone, and its last answer stays.
          (error) =>
            error instanceof ApiError && (error.status !== 403 || answered === undefined)
              ? { error: error.message }
              : null,
        );
        if (result && !signal.aborted) {
          answered = next.version;
          setAnswer({ ...result, subject, version: next.version });
        }
        await new Promise((done) => setTimeout(done, result ? next.delayMs : RETRY_MS));
      }
      isBusy = false;
    }

    wake.current = (wanted) => isBusy || wanted === answered || catchUp();
    catchUp();
    return () => controller.abort();
  }, [subject]);

  useEffect(() => {
    wake.current?.(version);
  }, [version]);

  return answer.subject === subject ? { ...answer, isOld: answer.version !== version } : {};
}
