// What every stop of the course has: its place, its tick, and the way on.

import { useContext, useEffect, useLayoutEffect } from "preact/hooks";
import { useEntry } from "../notebook/use-entry.ts";
import { useHere, useSession } from "../session.ts";
import { Icon } from "../ui/icon.tsx";
import { after, type Stop } from "./activities.ts";
import { FollowedPlan, PLAN } from "./workshop-plan.ts";
import "./navigation.css";

export interface Place {
  stop: Stop;
  /** The address that follows. After the last stop, that is the first. */
  next: string;
  /** What a button that goes there says. */
  onward: string;
}

/** The stop's row in the plan and those after it, if the plan is being followed. */
function useRestOfPlan({ id }: Stop) {
  const place = PLAN.rows.findIndex((row) => row.id === id);
  return useContext(FollowedPlan) && place >= 0 ? PLAN.rows.slice(place) : [];
}

/** The stop is ticked off once `done` is true. */
export function useStop(id: string, done: boolean): Place {
  const { path } = useSession();
  useHere(id);
  const [, saveProgress] = useEntry("progress", id);
  useEffect(() => {
    if (done) saveProgress("done");
  }, [done, saveProgress]);
  const stop = path.find((stop) => stop.id === id) as Stop;
  const [planned, nextPlanned] = useRestOfPlan(stop);
  if (nextPlanned) return { stop, next: nextPlanned.address, onward: "Next in plan" };
  if (planned) return { stop, next: PLAN.address, onward: "Back to plan" };
  const next = after(path, stop);
  return { stop, next: `#${(next ?? (path[0] as Stop)).id}`, onward: wordsFor(stop, next) };
}

function wordsFor(stop: Stop, next: Stop | undefined): string {
  if (!next) return "Start again";
  if (next.chapter !== stop.chapter) return "Next chapter";
  if (next.part !== stop.part) return `On to ${next.part}`;
  return next.extra
    ? "Next design"
    : next.id.startsWith("lesson")
      ? "Next lesson"
      : "Next experiment";
}

export function StopLabel({ stop }: { stop: Stop }) {
  const alike = useSession().path.filter(
    ({ chapter, part, extra }) =>
      chapter === stop.chapter && part === stop.part && extra === stop.extra,
  );
  const count = alike.length > 1 && ` ${alike.indexOf(stop) + 1}/${alike.length}`;
  const lessonsOnly = stop.chapter.questions.length === 0;
  const [planned] = useRestOfPlan(stop);
  if (planned) {
    return (
      <span class="label">
        <a href={PLAN.address}>The plan</a> · minutes {planned.minutes}
      </span>
    );
  }
  return (
    <span class="label">
      {stop.chapter.title} ·{!lessonsOnly && ` ${stop.extra ? "Break it" : stop.part}`}
      {count}
    </span>
  );
}

export function Onward({ place, primary }: { place: Place; primary?: boolean }) {
  return (
    <a class={primary ? "button primary" : "button"} href={place.next}>
      {place.onward}
      <Icon name="forward" />
    </a>
  );
}

export function StopLink({ stop, here }: { stop: Stop; here: Stop | undefined }) {
  const done = useEntry("progress", stop.id)[0] === "done";
  return (
    <a class="stop-link" href={`#${stop.id}`} aria-current={stop === here && "page"}>
      <span class={done ? "stop-tick good" : "stop-tick"}>
        {done && <Icon name="check" />}
        {done && <span class="unseen">Done: </span>}
      </span>
      {stop.title}
    </a>
  );
}

/** For screens with no steps of their own: a presenter's PageDown goes on once all has been seen. */
export function usePresenterKey({ next }: Place): void {
  useLayoutEffect(() => {
    const onKey = ({ key, repeat, target }: KeyboardEvent) => {
      if (
        key !== "PageDown" ||
        repeat ||
        (target as Element).closest("textarea, select, input, dialog")
      )
        return;
      const hasMore = (part: Element) => part.scrollTop + part.clientHeight < part.scrollHeight - 1;
      const unread = [...document.querySelectorAll("html, .essay")].find(hasMore);
      if (!unread) location.assign(next);
      // The browser scrolls only what has the focus.
      else if (!unread.contains(document.activeElement))
        unread.scrollBy(0, unread.clientHeight * 0.8);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [next]);
}
