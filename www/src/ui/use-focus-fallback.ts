import { useLayoutEffect, useRef } from "preact/hooks";

/** The element takes over the keyboard's focus when a render removes the one that had it. */
export function useHeir<T extends HTMLElement>() {
  const heir = useRef<T>(null);
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused?.isConnected === false) heir.current?.focus({ preventScroll: true });
  });
  return heir;
}
