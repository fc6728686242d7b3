import { useMemo } from "preact/hooks";
import type { Lesson } from "#engine";
import { Problem } from "../parts/problem.tsx";
import { href, type Route, useAddress, useTitle } from "../route.ts";
import { useControls } from "../run/use-controls.ts";
import { type Run, useRun } from "../run/use-run.ts";
import { useSession } from "../session.ts";
import { pack, type SavedRun } from "../share/link.ts";
import { LessonPanel } from "../views/lesson.tsx";
import { Theatre } from "../views/theatre.tsx";
import { ALL_PANELS } from "./start.ts";

interface LessonSource extends SavedRun {
  lesson: Lesson;
  notice: string | undefined;
}

export function Lessons({ route }: { route: Route }) {
  const { lessons } = useSession().catalogue;
  const source = useMemo((): LessonSource => {
    const named = lessons.find(({ name }) => name === route.lesson);
    const lesson = named ?? (lessons[0] as Lesson);
    const notice =
      route.lesson && !named ? "That link names no lesson, so here is the first." : undefined;
    const { script, show } = lesson;
    return {
      lesson,
      notice,
      script,
      show,
      design: "real",
      seed: route.seed || 1,
      step: notice ? 0 : route.step,
      beat: null,
      caption: "",
    };
  }, [route, lessons]);
  const { run, error } = useRun(source);
  return error ? (
    <Problem title="This lesson could not run" cause={error} />
  ) : run ? (
    <LessonRun run={run} />
  ) : null;
}

function LessonRun({ run }: { run: Run<LessonSource> }) {
  const { lessons } = useSession().catalogue;
  const { moment, saved } = run;
  const { lesson, seed, notice } = run.source;
  const next = lessons[lessons.indexOf(lesson) + 1];
  const controls = useControls(
    run.cursor,
    moment,
    href({ lesson: (next ?? (lessons[0] as Lesson)).name }),
  );
  const address = href({
    lesson: lesson.name,
    step: moment.step,
    seed: moment.overview.has_race ? seed : 0,
  });
  useAddress(() => address, [address]);
  useTitle(lesson.title);
  const forkToSandbox = async (script: string, step: number) => {
    history.replaceState(null, "", address);
    location.assign(
      href({ run: await pack({ ...saved, script, step, beat: null, show: ALL_PANELS }) }),
    );
  };
  return (
    <Theatre
      {...{ run, controls, notice }}
      onward={next ? "Next lesson" : "Start again"}
      onFork={forkToSandbox}
    >
      <LessonPanel
        key={lesson.name}
        {...{ lesson, seed, moment, controls }}
        course={lessons}
        onFork={forkToSandbox}
      />
    </Theatre>
  );
}
