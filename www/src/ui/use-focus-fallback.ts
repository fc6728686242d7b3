import { useLayoutEffect, useRef } from "preact/hooks";

/** Returns a ref for an element that takes the focus when a render removes the focused element. */
export function useFocusFallback<T extends HTMLElement>() {
  const fallback = useRef<T>(null);
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused?.isConnected === false) fallback.current?.focus({ preventScroll: true });
  });
  return fallback;
}
