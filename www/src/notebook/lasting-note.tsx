import { useEffect, useState } from "preact/hooks";
import { askForLasting, isLasting } from "./lasting.ts";

/** Says how long the browser keeps the notebook, and offers to ask it for more. */
export function LastingNote() {
  const [lasting, setLasting] = useState<boolean>();
  const [refused, setRefused] = useState(false);
  useEffect(() => {
    isLasting().then(setLasting);
  }, []);
  const ask = async () => {
    const granted = await askForLasting();
    setLasting(granted);
    setRefused(!granted);
  };
  return (
    <p class="quiet" aria-live="polite">
      Progress, answers and notes are saved only in this browser.{" "}
      {lasting ? (
        "The browser has agreed to keep them (persistent storage). Export them to have a backup."
      ) : (
        <>
          The browser has not granted persistent storage, so it may erase them. Safari does that
          after seven days without a visit. Export them to keep a copy.{" "}
          <button type="button" class="link" onClick={ask}>
            Ask for persistent storage
          </button>
          {refused && <b> The browser said no.</b>}
        </>
      )}
    </p>
  );
}
