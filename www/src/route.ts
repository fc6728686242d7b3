// Where the learner is, kept in the address so that every lesson and step can be linked to.

import { useEffect, useState } from "preact/hooks";

export interface Route {
  lesson: string | null;
  step: number;
  seed: number;
}

function read(): Route {
  const fields = new URLSearchParams(location.hash.slice(1));
  const count = (name: string) => Math.max(0, Number(fields.get(name)) | 0);
  return { lesson: fields.get("lesson"), step: count("step"), seed: count("seed") };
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
export function useAddress(address: string): void {
  useEffect(() => {
    // Browsers limit how often the address may change, and a drag would pass that limit.
    const timer = setTimeout(() => history.replaceState(null, "", address), 150);
    const cancel = () => clearTimeout(timer);
    addEventListener("popstate", cancel);
    return () => {
      cancel();
      removeEventListener("popstate", cancel);
    };
  }, [address]);
}
