// The main path as a list of its ideas, and the button that goes on with it.

import { useProgress } from "../notebook/use-entry.ts";
import { linkTo } from "../route.ts";
import { useSession } from "../session.ts";
import { Icon } from "../ui/icon.tsx";
import type { Activity } from "./activities.ts";
import { MAIN_PATH, stepToResume } from "./main-path.ts";
import { ActivityLink } from "./navigation.tsx";
import "./path-list.css";

export function PathList({ current }: { current?: Activity | undefined }) {
  const { activities } = useSession();
  return (
    <ol class="path-list">
      {MAIN_PATH.ideas.map((idea) => (
        <li key={idea}>
          <b>{idea}</b>
          {MAIN_PATH.steps
            .filter((step) => step.idea === idea)
            .map((step) => (
              <ActivityLink
                key={step.id}
                activity={activities.find(({ id }) => id === step.id) as Activity}
                current={current}
              >
                {step.id.startsWith("handler=") && <span class="label">{step.role}</span>}
              </ActivityLink>
            ))}
        </li>
      ))}
    </ol>
  );
}

/** Leads to the first step of the main path that is not done. It is absent once all are done. */
export function ResumeButton({ primary }: { primary?: boolean }) {
  const step = stepToResume(useProgress());
  if (!step) return null;
  const number = MAIN_PATH.steps.indexOf(step) + 1;
  return (
    <a class={primary ? "button primary" : "button"} href={linkTo(step.id)}>
      {number === 1 ? "Start the course" : `Continue at part ${number}`}
      <Icon name="forward" />
    </a>
  );
}
