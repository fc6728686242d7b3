import { useLayoutEffect, useRef, useState } from "preact/hooks";

const PAUSE_MS = 2000;

export interface Draft {
  /** What has been typed and not yet saved. */
  text: string | undefined;
  type(text: string): void;
  flush(): void;
}

/** Hands typing to `save` after a pause, and before the text, the step or the page goes away. */
export function useDraft(save: (text: string) => void): Draft {
  const [text, setText] = useState<string>();
  // Apart from the state, which lags a render behind the last key.
  const pending = useRef<{ save(): void; timer: ReturnType<typeof setTimeout> } | null>(null);
  const flush = () => {
    const due = pending.current;
    if (!due) return;
    pending.current = null;
    clearTimeout(due.timer);
    due.save();
    setText(undefined);
  };
  useLayoutEffect(() => {
    // A phone may end a hidden page without another event. Capturing puts this ahead of the
    // notebook, which asks before a tab closes on something unstored.
    const exitEvents = ["visibilitychange", "beforeunload", "pagehide"];
    for (const exitEvent of exitEvents) addEventListener(exitEvent, flush, true);
    return () => {
      for (const exitEvent of exitEvents) removeEventListener(exitEvent, flush, true);
      flush();
    };
  }, []);
  const type = (typed: string) => {
    clearTimeout(pending.current?.timer);
    pending.current = { save: () => save(typed), timer: setTimeout(flush, PAUSE_MS) };
    setText(typed);
  };
  return { text, type, flush };
}
