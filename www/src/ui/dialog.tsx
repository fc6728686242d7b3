import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import "./dialog.css";
import { Icon } from "./icon.tsx";

/** A modal dialog that is open for as long as it is rendered. Following a link in it closes it. */
export function Dialog(props: { title: string; onClose(): void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  // The pointer's first target is remembered, because a text selection that ends outside the dialog
  // also causes a click on the backdrop.
  const pressed = useRef<EventTarget>(null);
  const closeOnLeaving = ({ target }: MouseEvent) => {
    const outside = target === dialog.current && pressed.current === target;
    if (outside || (target as Element).closest("a")) dialog.current?.close();
  };
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: a modal dialog closes on Escape by itself
    <dialog
      ref={dialog}
      class="dialog"
      aria-label={props.title}
      onClose={props.onClose}
      onPointerDown={({ target }) => {
        pressed.current = target;
      }}
      onClick={closeOnLeaving}
    >
      <div class="dialog-title">
        <h2>{props.title}</h2>
        <button
          type="button"
          class="button"
          aria-label="Close"
          onClick={() => dialog.current?.close()}
        >
          <Icon name="cross" />
        </button>
      </div>
      <div class="dialog-body">{props.children}</div>
    </dialog>
  );
}
