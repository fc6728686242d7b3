// Navigation between the activities of the course: labels, links, progress and the Next button.

import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import { linkTo, reopen } from "../route.ts";
import { useCurrentActivity, useSession } from "../session.ts";
import { ownFileIn } from "../share/own-links.ts";
import { Icon } from "../ui/icon.tsx";
import { type Activity, nextActivity } from "./activities.ts";
import { MAIN_PATH, pathStepOf } from "./main-path.ts";
import { OwnFileLabel } from "./own-file-label.tsx";
import type { Neighbours } from "./presenter.ts";
import { useDone, useReset } from "./progress.ts";
import { FollowedPlan, PLAN, usePlaceInPlan } from "./workshop-plan.ts";
import "./navigation.css";

export { usePresenterKey } from "./presenter.ts";

const KIND_NAMES: Record<string, string> = {
  handler: "level",
  overload: "experiment",
  design: "flawed design",
};

/** After the last activity, `next` is the URL of the main path's overview. */
export interface Navigation extends Neighbours {
  activity: Activity;
  nextLabel: string;
  /** Whether the activity is done, now or in an earlier visit. */
  done: boolean;
}

/** Marks an activity as current, saves it as done once `doneNow` is true, and finds the next one. */
export function useActivity(id: string, doneNow: boolean): Navigation {
  const { activities } = useSession();
  useCurrentActivity(id);
  const done = useDone(id, doneNow);
  const activity = activities.find((activity) => activity.id === id) as Activity;
  const place = usePlaceInPlan(id);
  if (place) {
    const nextLabel = place.next === PLAN.address ? "Back to plan" : "Next in plan";
    return { ...place, activity, done, nextLabel };
  }
  const next = nextActivity(activities, activity);
  return {
    activity,
    done,
    next: next ? linkTo(next.id) : MAIN_PATH.address,
    nextLabel: nextLabelFor(activity, next),
  };
}

function nextLabelFor(activity: Activity, next: Activity | undefined): string {
  if (!next) return "Finish";
  if (ownFileIn(next.id)) return "Next file";
  const [from, to] = [pathStepOf(activity.id), pathStepOf(next.id)];
  if (from && to) {
    if (from.idea !== to.idea) return "Next idea";
    return from.role === to.role ? "Next lesson" : `Next: ${to.role.toLowerCase()}`;
  }
  if (next.chapter !== activity.chapter) return "Next chapter";
  const [kind = ""] = next.id.split("=");
  return kind === "questions" ? "Next: design questions" : `Next ${KIND_NAMES[kind] ?? kind}`;
}

interface LabelProps {
  activity: Activity;
  /** Whether the screen has something to reset that the notebook does not hold. */
  touched?: boolean;
}

/** Says where an activity is in the course and whether it is done, and offers to start it again. */
export function ActivityLabel({ activity, touched }: LabelProps) {
  const step = pathStepOf(activity.id);
  const done = useDone(activity.id);
  const reset = useReset(activity.id);
  const plan = useContext(FollowedPlan);
  const own = ownFileIn(activity.id);
  const startAgain = () => {
    reset?.();
    reopen(linkTo(activity.id, { plan }));
  };
  return (
    <div class="activity-label">
      {done && <DoneMark done />}
      {own ? (
        <OwnFileLabel text={own.text} />
      ) : (
        <a class="label" href={MAIN_PATH.address} title="Show the main path">
          {step
            ? `Part ${MAIN_PATH.steps.indexOf(step) + 1} of ${MAIN_PATH.steps.length} · ${step.role}`
            : `Going deeper · ${activity.chapter.title}`}
        </a>
      )}
      {(reset || touched) && (
        <button type="button" class="link" onClick={startAgain}>
          Start again
        </button>
      )}
    </div>
  );
}

function DoneMark({ done }: { done: boolean }) {
  return (
    <span class={done ? "activity-check good" : "activity-check"}>
      {done && <Icon name="check" />}
      {done && <span class="visually-hidden">Done: </span>}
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

export function ActivityLink(props: {
  activity: Activity;
  current?: Activity | undefined;
  children?: ComponentChildren;
}) {
  const { activity, current, children } = props;
  const done = useDone(activity.id);
  return (
    <a
      class="activity-link"
      href={linkTo(activity.id)}
      aria-current={activity === current && "page"}
    >
      <DoneMark done={done} />
      {activity.title}
      {children}
    </a>
  );
}
