// The route says which screen is open. It is kept in the URL, so that every screen has a link.

import { useEffect, useState } from "preact/hooks";
import { ownFileIn } from "./share/own-links.ts";
import { repairedFields } from "./share/repair-link.ts";

export interface Route {
  /** Whether the front door is open, as it is at an address with no fields. */
  home: boolean;
  /** Whether the overview of the main path is open. */
  path: boolean;
  lesson: string | null;
  /** The name of a level. `code` holds a handler that someone shared, packed with its failure. */
  handler: string | null;
  code: string | null;
  exercise: string | null;
  incident: string | null;
  /** The name of the chapter whose questions are shown. */
  questions: string | null;
  /** Alone, `plan` opens the teacher's plan. With an activity, it makes Next follow that plan. */
  plan: string | null;
  /** The name of a flawed design to break, or "real" for the sandbox. */
  design: string | null;
  /** A whole run, packed by share/link.ts. An activity beside it is the one that it came from. */
  run: string | null;
  /** A user's own course file, packed. Alone, it opens that file's activity. */
  own: string | null;
  /** Whether the editor of course files is open. */
  write: boolean;
  embed: number;
  scenarios: boolean;
  /**
   * The name of an experiment. `v` is the version of its link, `set` holds its settings, and `tick`
   * is the moment to show.
   */
  overload: string | null;
  v: number;
  set: string | null;
  tick: number;
  step: number;
  /** The position inside the step, as the name of the statement that ran last. */
  beat: string | null;
  seed: number;
}

/** Reads the URL. A field that cannot be read is an error, because a guess could open another run. */
function readRoute(): Route | Error {
  const fields = repairedFields(location.hash);
  const count = (name: string) => Number(fields.get(name));
  const route: Route = {
    home: fields.has("home") || fields.size === 0,
    path: fields.has("path"),
    lesson: fields.get("lesson"),
    handler: fields.get("handler"),
    code: fields.get("code"),
    exercise: fields.get("exercise"),
    incident: fields.get("incident"),
    questions: fields.get("questions"),
    plan: fields.get("plan"),
    design: fields.get("design"),
    run: fields.get("run"),
    own: fields.get("own"),
    write: fields.has("write"),
    embed: count("embed"),
    scenarios: fields.has("scenarios"),
    overload: fields.get("overload"),
    v: count("v"),
    set: fields.get("set"),
    tick: count("tick"),
    step: count("step"),
    beat: fields.get("beat"),
    seed: count("seed"),
  };
  for (const [name, text] of fields) {
    const value = Object.hasOwn(route, name) ? route[name as keyof Route] : undefined;
    const readable =
      typeof value === "number"
        ? /^\d+$/.test(text) && value < 2 ** 32
        : value === true || (value === text && text);
    if (!readable)
      return new Error(
        `The page cannot read “${`${name}=${text}`.slice(0, 60)}” in the link. Perhaps the link was changed, or only a part of it was copied.`,
      );
  }
  return route;
}

/** Whether the page is an embed. This holds even if the rest of its link is damaged. */
export function isEmbed(): boolean {
  const fields = repairedFields(location.hash);
  return fields.has("run") && Number(fields.get("embed")) > 0;
}

/** Returns the address of an activity. */
export function linkTo(id: string, more?: Partial<Route>): string {
  return href({ ...Object.fromEntries(new URLSearchParams(id)), ...more });
}

export function href(route: Partial<Route>): string {
  const own = ownFileIn(
    route.lesson ?? route.exercise ?? route.incident ?? route.design ?? "",
  )?.packed;
  const fields = Object.entries({ ...route, own }).filter(([, value]) => value);
  return `#${new URLSearchParams(fields.map(([name, value]) => [name, String(value)]))}`;
}

/** Returns the current route. Each navigation gives a new object, even if the URL is the same. */
export function useRoute(): Route | Error {
  const [route, setRoute] = useState(readRoute);
  useEffect(() => {
    const follow = () => setRoute(readRoute());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

/** Opens an address afresh, even if it is the current one. */
export function reopen(address: string): void {
  history.pushState(null, "", address);
  // The first event cancels any update of the old address that is still waiting.
  for (const event of ["popstate", "hashchange"]) dispatchEvent(new Event(event));
}

/** Keeps the address current without adding to the browser's history. */
export function useAddress(address: () => string | Promise<string>, inputs: unknown[]): void {
  useEffect(() => {
    let active = true;
    const update = async () => {
      const current = await address();
      if (active) history.replaceState(history.state, "", current);
    };
    // The update is delayed, because browsers limit how often the URL may change and a drag would
    // exceed that limit. If a run is too big for a URL, the old URL stays and Share reports it.
    const timer = setTimeout(() => update().catch(() => {}), 150);
    const cancel = () => {
      active = false;
      clearTimeout(timer);
    };
    addEventListener("popstate", cancel);
    return () => {
      cancel();
      removeEventListener("popstate", cancel);
    };
  }, inputs);
}

export function useTitle(title: string): void {
  useEffect(() => {
    scrollTo(0, 0);
    document.title = `${title} · Spillgate`;
  }, [title]);
}
