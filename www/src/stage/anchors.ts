// Anchors name the elements of the stage, so that animations and claim lines can find them.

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

/** Returns the layout box of each anchored element. Running animations do not affect the boxes. */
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
