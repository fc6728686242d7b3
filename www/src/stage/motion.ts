// Animates elements from their positions in the previous moment to their positions in this one.
// Nothing waits for an animation, because the DOM is in its final state from the start.

import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Box, boxes } from "./anchors.ts";
import type { Moment } from "./moment.ts";

const MS_PER_LEG = 380;

/** Returns the props of an animated element. A new element enters along the anchors in `route`. */
export function moving(name: string, route: string[] = []): Record<string, string> {
  return { "data-anchor": name, "data-route": JSON.stringify(route) };
}

function glide(element: HTMLElement, path: Box[], end: Box): void {
  const centre = ({ x, y, width, height }: Box) => [x + width / 2, y + height / 2] as const;
  const [endX, endY] = centre(end);
  const frames = [...path, end].map(centre).map(([x, y]) => ({
    translate: `${x - endX}px ${y - endY}px`,
    easing: "ease-in-out",
    zIndex: 4,
  }));
  for (const running of element.getAnimations()) running.finish();
  element.animate(frames, MS_PER_LEG * path.length);
}

export function useMotion(stage: RefObject<HTMLElement | null>, moment: Moment): void {
  const last = useRef<{ moment: Moment; boxes: Map<string, Box> }>(null);
  useLayoutEffect(() => {
    if (!stage.current) return;
    const [before, now] = [last.current, boxes(stage.current)];
    last.current = { moment, boxes: now };
    // A different run is animated only if it continues the last one, as after a move in the
    // sandbox.
    if (
      !before ||
      (before.moment.overview !== moment.overview && moment.step !== before.moment.step + 1)
    )
      return;
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const movedForward = [0, 1].includes(moment.step - before.moment.step);
    for (const element of stage.current.querySelectorAll<HTMLElement>("[data-route]")) {
      const name = element.dataset.anchor as string;
      const [was, is] = [before.boxes.get(name), now.get(name) as Box];
      const route: string[] = JSON.parse(element.dataset.route as string);
      if (was) {
        if (was.x !== is.x || was.y !== is.y) glide(element, [was], is);
      } else if (movedForward && route.length > 0) {
        glide(
          element,
          route.flatMap((via) => now.get(via) ?? []),
          is,
        );
      }
    }
  }, [stage, moment]);
}
