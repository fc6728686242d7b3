import { useLayoutEffect, useRef } from "preact/hooks";

/** The element takes over the keyboard's focus when a render removes the one that had it. */
export function useFocusFallback<T extends HTMLElement>() {
  const fallback = useRef<T>(null);
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused?.isConnected === false) fallback.current?.focus({ preventScroll: true });
  });
  return fallback;
}
