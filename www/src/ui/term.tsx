import type { ComponentChildren } from "preact";
import { glossary } from "./glossary.ts";
import { placeNear } from "./popover.ts";
import "./term.css";

const POPOVER = "definition";

function define(term: HTMLElement, meaning: string): void {
  const popover = document.getElementById(POPOVER) as HTMLElement;
  popover.showPopover();
  popover.textContent = meaning;
  placeNear(popover, term);
}

export function closeDefinition(): void {
  document.getElementById(POPOVER)?.togglePopover(false);
}

/** A word that opens its definition: the glossary's entry for `of`, unless `meaning` is given. */
export function Term(props: { of: string; meaning?: string; children?: ComponentChildren }) {
  const meaning = props.meaning ?? glossary[props.of.toLowerCase()];
  if (!meaning) {
    console.error(`The glossary lacks "${props.of}".`);
    return <>{props.children ?? props.of}</>;
  }
  return (
    <button type="button" class="term" onClick={(event) => define(event.currentTarget, meaning)}>
      {props.children ?? props.of}
    </button>
  );
}

/** The one popover that all terms share. */
export function Definition() {
  return <div id={POPOVER} class="definition" popover="auto" role="status" />;
}
