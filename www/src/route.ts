// Where the learner is, kept in the address so that everything can be linked to.

import { useEffect, useState } from "preact/hooks";

export interface Route {
  lesson: string | null;
  exercise: string | null;
  incident: string | null;
  /** A chapter. */
  questions: string | null;
  /** Alone, the workshop plan. Beside a stop, the plan that leads on from it. */
  plan: string | null;
  /** A flawed design to break, or "real" for the sandbox. */
  design: string | null;
  /** A packed run: see share/link.ts. */
  run: string | null;
  embed: number;
  /** An experiment, with the version of the link, its controls' values, and a tick to show. */
  overload: string | null;
  v: number;
  set: string | null;
  tick: number;
  step: number;
  seed: number;
}

function read(): Route {
  const fields = new URLSearchParams(location.hash.slice(1));
  const count = (name: string) => Math.max(0, Number(fields.get(name)) | 0);
  return {
    lesson: fields.get("lesson"),
    exercise: fields.get("exercise"),
    incident: fields.get("incident"),
    questions: fields.get("questions"),
    plan: fields.get("plan"),
    design: fields.get("design"),
    run: fields.get("run"),
    embed: count("embed"),
    overload: fields.get("overload"),
    v: count("v"),
    set: fields.get("set"),
    tick: count("tick"),
    step: count("step"),
    seed: count("seed"),
  };
}

export function href(route: Partial<Route>): string {
  const fields = Object.entries(route).filter(([, value]) => value);
  return `#${new URLSearchParams(fields.map(([name, value]) => [name, String(value)]))}`;
}

/** A new object for each visit, even to the same address. */
export function useRoute(): Route {
  const [route, setRoute] = useState(read);
  useEffect(() => {
    const follow = () => setRoute(read());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

/** Keeps the address current without adding to the browser's history. */
export function useAddress(address: () => string | Promise<string>, inputs: unknown[]): void {
  useEffect(() => {
    let active = true;
    const update = async () => {
      const current = await address();
      if (active) history.replaceState(null, "", current);
    };
    // Browsers limit how often the address may change, and a drag would pass that limit. A run
    // that is too big for an address keeps the last one; Share says so.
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
