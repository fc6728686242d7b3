// Code with a button that copies it.

import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import "./listing.css";

interface Props {
  text: string;
  /** The words on the button. */
  label: string;
  /** The text as it is shown. */
  children: ComponentChildren;
  otherButton?: ComponentChildren;
}

export function Listing({ text, label, children, otherButton }: Props) {
  const [message, setMessage] = useState("");
  const listing = useRef<HTMLPreElement>(null);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setMessage("Copied");
    } catch {
      getSelection()?.selectAllChildren(listing.current as Node);
      setMessage("The code is selected. Copy it with your keyboard.");
    }
  };
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <pre ref={listing} class="copy-listing" tabIndex={0}>
        {children}
      </pre>
      <div class="copy-buttons">
        <span role="status" class="quiet">
          {message}
        </span>
        {otherButton}
        <button type="button" class="button primary" disabled={!text} onClick={copy}>
          {label}
        </button>
      </div>
    </>
  );
}
