import { useEffect, useState } from "preact/hooks";
import { href } from "../route.ts";
import { Dialog } from "../ui/dialog.tsx";
import { download } from "../ui/download.ts";
import { MAX_CAPTION_CHARACTERS, pack } from "./link.ts";
import "./share-dialog.css";
import { type SharedRun, useSession } from "../session.ts";
import { pictureOf } from "./picture.tsx";

const LOCAL = /^(file:|https?:\/\/(localhost|127\.0\.0\.1)[:/])/;

function addressOf(fragment: string): string {
  return new URL(fragment, location.href).href;
}

function iframeOf(source: string): string {
  const frame = Object.assign(document.createElement("iframe"), {
    src: source,
    title: "A Spillgate run",
    width: "960",
    height: "760",
  });
  frame.style.cssText = "max-width: 100%; border: 0";
  return frame.outerHTML;
}

/**
 * Shows text with a Copy button. The text is visible, because the browser may deny the clipboard.
 */
function Copyable({ label, text }: { label: string; text: string }) {
  const [message, setMessage] = useState("");
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setMessage("Copied");
  };
  return (
    <div class="copyable">
      <input
        type="text"
        readOnly
        value={text}
        aria-label={`The ${label}`}
        onFocus={(event) => event.currentTarget.select()}
      />
      <button
        type="button"
        class="button"
        onClick={() => copy().catch(() => setMessage("Select the text and copy it"))}
      >
        Copy {label}
      </button>
      <span role="status" class="quiet">
        {message}
      </span>
    </div>
  );
}

function LocalNote() {
  return LOCAL.test(location.href) ? (
    <p class="quiet">
      This link works only on your machine. To share with others, put the page on any web host
      first.
    </p>
  ) : null;
}

export function ShareDialog({ saved: run, moment, onClose }: SharedRun & { onClose(): void }) {
  const session = useSession();
  const [caption, setCaption] = useState(run.caption);
  const [packed, setPacked] = useState<string | Error>("");
  useEffect(() => {
    pack({ ...run, caption }).then(setPacked, setPacked);
  }, [run, caption]);
  const savePicture = async () => {
    const picture = await pictureOf(session, { ...run, caption }, moment);
    download(`spillgate-step-${moment.step}.svg`, picture, "image/svg+xml");
  };
  return (
    <Dialog title="Share this step" onClose={onClose}>
      <div class="share">
        <p class="quiet">The link holds the whole run, and replays it without a server.</p>
        <label class="entry">
          Caption (optional)
          <input
            type="text"
            value={caption}
            maxLength={MAX_CAPTION_CHARACTERS}
            onInput={(event) => setCaption(event.currentTarget.value)}
          />
        </label>
        {packed instanceof Error ? (
          <p role="alert">{packed.message}</p>
        ) : (
          <>
            <Copyable label="link" text={addressOf(href({ run: packed }))} />
            <Copyable label="iframe" text={iframeOf(addressOf(href({ run: packed, embed: 1 })))} />
          </>
        )}
        <LocalNote />
        <button type="button" class="button" onClick={savePicture}>
          Save step as SVG
        </button>
      </div>
    </Dialog>
  );
}

export function ShareAddress({ fragment, onClose }: { fragment: string; onClose(): void }) {
  return (
    <Dialog title="Share this step" onClose={onClose}>
      <div class="share">
        <p class="quiet">
          {fragment.startsWith("#overload=")
            ? "The link holds the settings and the seed, so it gives the same numbers anywhere."
            : fragment.includes("&code=")
              ? "The link holds your code and its last failure. The code runs only when its reader asks."
              : "The link opens this step. It holds none of your answers or notes."}
        </p>
        <Copyable label="link" text={addressOf(fragment)} />
        <LocalNote />
      </div>
    </Dialog>
  );
}
