// Navigation between the activities of the course: labels, links, progress and the Next button.

import { useContext, useEffect, useLayoutEffect } from "preact/hooks";
import { useEntry } from "../notebook/use-entry.ts";
import { useCurrentActivity, useSession } from "../session.ts";
import { Icon } from "../ui/icon.tsx";
import { type Activity, nextActivity } from "./activities.ts";
import { FollowedPlan, PLAN } from "./workshop-plan.ts";
import "./navigation.css";

export interface Navigation {
  activity: Activity;
  /** The URL of the next activity. After the last activity, it is the URL of the first. */
  next: string;
  nextLabel: string;
}

/** Returns the plan's rows from this activity on, or none if the plan is not being followed. */
function useRestOfPlan({ id }: Activity) {
  const index = PLAN.rows.findIndex((row) => row.id === id);
  return useContext(FollowedPlan) && index >= 0 ? PLAN.rows.slice(index) : [];
}

/** Marks an activity as current, saves it as done once `done` is true, and finds the next one. */
export function useActivity(id: string, done: boolean): Navigation {
  const { activities } = useSession();
  useCurrentActivity(id);
  const [, saveProgress] = useEntry("progress", id);
  useEffect(() => {
    if (done) saveProgress("done");
  }, [done, saveProgress]);
  const activity = activities.find((activity) => activity.id === id) as Activity;
  const [planned, nextPlanned] = useRestOfPlan(activity);
  if (nextPlanned) return { activity, next: nextPlanned.address, nextLabel: "Next in plan" };
  if (planned) return { activity, next: PLAN.address, nextLabel: "Back to plan" };
  const next = nextActivity(activities, activity);
  return {
    activity,
    next: `#${(next ?? (activities[0] as Activity)).id}`,
    nextLabel: nextLabelFor(activity, next),
  };
}

function nextLabelFor(activity: Activity, next: Activity | undefined): string {
  if (!next) return "Start again";
  if (next.chapter !== activity.chapter) return "Next chapter";
  if (next.part !== activity.part) return `On to ${next.part}`;
  return next.extra
    ? "Next design"
    : next.id.startsWith("lesson")
      ? "Next lesson"
      : "Next experiment";
}

export function ActivityLabel({ activity }: { activity: Activity }) {
  const alike = useSession().activities.filter(
    ({ chapter, part, extra }) =>
      chapter === activity.chapter && part === activity.part && extra === activity.extra,
  );
  const count = alike.length > 1 && ` ${alike.indexOf(activity) + 1}/${alike.length}`;
  const lessonsOnly = activity.chapter.questions.length === 0;
  const [planned] = useRestOfPlan(activity);
  if (planned) {
    return (
      <span class="label">
        <a href={PLAN.address}>The plan</a> · minutes {planned.minutes}
      </span>
    );
  }
  return (
    <span class="label">
      {activity.chapter.title} ·{!lessonsOnly && ` ${activity.extra ? "Break it" : activity.part}`}
      {count}
    </span>
  );
}

export function NextButton({ navigation, primary }: { navigation: Navigation; primary?: boolean }) {
  return (
    <a class={primary ? "button primary" : "button"} href={navigation.next}>
      {navigation.nextLabel}
      <Icon name="forward" />
    </a>
  );
}

export function ActivityLink({
  activity,
  current,
}: {
  activity: Activity;
  current: Activity | undefined;
}) {
  const done = useEntry("progress", activity.id)[0] === "done";
  return (
    <a class="activity-link" href={`#${activity.id}`} aria-current={activity === current && "page"}>
      <span class={done ? "activity-check good" : "activity-check"}>
        {done && <Icon name="check" />}
        {done && <span class="visually-hidden">Done: </span>}
      </span>
      {activity.title}
    </a>
  );
}

/**
 * Makes PageDown, which a presenter's remote sends, scroll to the end and then open the next
 * activity. It is for screens that have no player.
 */
export function usePresenterKey({ next }: Navigation): void {
  useLayoutEffect(() => {
    const onKey = ({ key, repeat, target }: KeyboardEvent) => {
      if (
        key !== "PageDown" ||
        repeat ||
        (target as Element).closest("textarea, select, input, dialog")
      )
        return;
      const hasMore = (part: Element) => part.scrollTop + part.clientHeight < part.scrollHeight - 1;
      const unread = [...document.querySelectorAll("html, .article")].find(hasMore);
      if (!unread) location.assign(next);
      // The browser scrolls only what has the focus.
      else if (!unread.contains(document.activeElement))
        unread.scrollBy(0, unread.clientHeight * 0.8);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [next]);
}
