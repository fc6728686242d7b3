// The lesson screen plays a script on the real queue, beside a prediction and an explanation.

import { useContext, useMemo } from "preact/hooks";
import type { Lesson } from "#engine";
import { useActivity } from "../../course/navigation.tsx";
import { FollowedPlan } from "../../course/workshop-plan.ts";
import { Player } from "../../player/player.tsx";
import { forkToSandbox, runOf } from "../../player/start.ts";
import { useControls } from "../../player/use-controls.ts";
import { type Run, useRun } from "../../player/use-run.ts";
import { href, type Route, useAddress, useTitle } from "../../route.ts";
import { useSession } from "../../session.ts";
import type { SavedRun } from "../../share/link.ts";
import { ownFileIn } from "../../share/own-links.ts";
import { isOver } from "../../stage/moment.ts";
import { ErrorPage } from "../../ui/error-page.tsx";
import { LessonPanel } from "./lesson-panel.tsx";
import { PhoneStrip } from "./phone-strip.tsx";
import "./lesson.css";

interface LessonSource extends SavedRun {
  lesson: Lesson;
  notice: string | undefined;
}

export function LessonScreen({ route }: { route: Route }) {
  const { lessons } = useSession().catalogue;
  const source = useMemo((): LessonSource => {
    const named = lessons.find(({ name }) => name === route.lesson);
    const lesson = named ?? (lessons[0] as Lesson);
    const notice =
      route.lesson && !named
        ? "That link names no lesson, so this is the first lesson."
        : undefined;
    const run = runOf("real", lesson.script, lesson.show);
    return {
      ...run,
      lesson,
      notice,
      seed: route.seed || 1,
      step: notice ? 0 : route.step,
      beat: notice ? null : route.beat,
    };
  }, [route, lessons]);
  const { run, error } = useRun(source);
  return error ? (
    <ErrorPage title="This lesson could not run" cause={error} />
  ) : run ? (
    <LessonRun run={run} />
  ) : null;
}

function LessonRun({ run }: { run: Run<LessonSource> }) {
  const { moment, saved } = run;
  const { lesson, seed, notice } = run.source;
  const navigation = useActivity(`lesson=${lesson.name}`, isOver(moment));
  const controls = useControls(run.cursor, moment, navigation);
  const place = {
    lesson: lesson.name,
    step: moment.step,
    beat: saved.beat,
    seed: moment.overview.has_race ? seed : 0,
    plan: useContext(FollowedPlan),
  };
  const address = href(place);
  useAddress(() => address, [address]);
  useTitle(lesson.title);
  const onFork = forkToSandbox(saved, place);
  return (
    <Player
      {...{ run, controls, notice, onFork }}
      address={ownFileIn(lesson.name) && href({ lesson: lesson.name })}
      aboveStage={<PhoneStrip id={navigation.activity.id} {...{ lesson, moment }} />}
    >
      <LessonPanel key={lesson.name} {...{ lesson, seed, moment, controls, onFork, navigation }} />
    </Player>
  );
}
