// Names for the things on the stage, so that movement and lines can find them.

export const anchor = {
  actor: (name: string | null | undefined) => `actor ${name}`,
  task: (id: string) => `task ${id}`,
  check: (name: string | undefined) => `check ${name}`,
  gate: "gate",
};

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Where layout has put each anchored element, whatever animation it is in the middle of. */
export function boxes(stage: HTMLElement): Map<string, Box> {
  const found = new Map<string, Box>();
  for (const element of stage.querySelectorAll<HTMLElement>("[data-anchor]")) {
    const box = { x: 0, y: 0, width: element.offsetWidth, height: element.offsetHeight };
    for (
      let at: Element | null = element;
      at instanceof HTMLElement && at !== stage;
      at = at.offsetParent
    ) {
      box.x += at.offsetLeft;
      box.y += at.offsetTop;
    }
    found.set(element.dataset.anchor as string, box);
  }
  return found;
}
