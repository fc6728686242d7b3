import { useLayoutEffect, useRef, useState } from "preact/hooks";

const PAUSE_MS = 2000;

export interface Draft {
  /** The text that has been typed and not yet saved. */
  text: string | undefined;
  type(text: string): void;
  flush(): void;
}

/** Saves typed text after a pause, and before the component unmounts or the page is hidden. */
export function useDraft(save: (text: string) => void): Draft {
  const [text, setText] = useState<string>();
  // The pending save is a ref, because state is one render behind the last key press.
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
    // A phone may close a hidden page without another event. These listeners use the capture phase
    // to run before the notebook's listener, which warns about edits that are not stored.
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
