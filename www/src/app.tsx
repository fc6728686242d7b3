import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import type { Catalogue, Lesson } from "#engine";
import "./app.css";
import type { Engine } from "./engine/client.ts";
import { closeDefinition, Definition } from "./parts/term.tsx";
import { href, useAddress, useRoute } from "./route.ts";
import { momentOf } from "./run/moment.ts";
import { useControls } from "./run/use-controls.ts";
import { type Run, type Source, useRun } from "./run/use-run.ts";
import { Stage } from "./stage/stage.tsx";
import { Account } from "./views/account.tsx";
import { Header } from "./views/header.tsx";
import { Invariants } from "./views/invariants.tsx";
import { LessonPanel } from "./views/lesson.tsx";
import { SqlPanel } from "./views/sql.tsx";
import { Timeline } from "./views/timeline.tsx";
import { Transport } from "./views/transport.tsx";

interface LessonSource extends Source {
  lesson: Lesson;
  notice: string | undefined;
}

export function App({ engine, catalogue }: { engine: Engine; catalogue: Catalogue }) {
  const route = useRoute();
  const source = useMemo((): LessonSource => {
    const named = catalogue.lessons.find(({ name }) => name === route.lesson);
    const lesson = named ?? (catalogue.lessons[0] as Lesson);
    const notice =
      route.lesson && !named ? "That link names no lesson, so here is the first." : undefined;
    return {
      lesson,
      notice,
      script: lesson.script,
      seed: route.seed || 1,
      step: notice ? 0 : route.step,
    };
  }, [route, catalogue]);
  const { run, error } = useRun(engine, source);
  return (
    <>
      <Header engine={engine} catalogue={catalogue} current={source.lesson} />
      {error ? (
        <main class="plain-message">
          <h1>This lesson could not run</h1>
          <p>{error}</p>
        </main>
      ) : (
        run && <Theatre run={run} catalogue={catalogue} />
      )}
      <Definition />
    </>
  );
}

function Theatre({ run, catalogue }: { run: Run<LessonSource>; catalogue: Catalogue }) {
  const { lesson, seed, notice } = run.source;
  const moment = useMemo(() => momentOf(run.shown), [run.shown]);
  const next = catalogue.lessons[catalogue.lessons.indexOf(lesson) + 1];
  const controls = useControls(
    run.cursor,
    moment,
    href({ lesson: (next ?? (catalogue.lessons[0] as Lesson)).name }),
  );
  useAddress(
    href({ lesson: lesson.name, step: moment.step, seed: moment.overview.has_race ? seed : 0 }),
  );
  useEffect(() => {
    scrollTo(0, 0);
    document.title = `${lesson.title} · Spillgate`;
  }, [lesson]);
  useLayoutEffect(closeDefinition, [moment]);
  return (
    <main class="theatre">
      <LessonPanel
        key={lesson.name}
        {...{ lesson, seed, moment, controls }}
        course={catalogue.lessons}
      />
      <div class="centre">
        <Account moment={moment} notice={notice} />
        <Stage moment={moment} show={lesson.show} />
      </div>
      <div class="evidence">
        <SqlPanel moment={moment} controls={controls} version={catalogue.sqlite_version} />
        <Invariants all={catalogue.invariants} violations={moment.violations} show={lesson.show} />
      </div>
      <Transport
        moment={moment}
        controls={controls}
        onward={next ? "Next lesson" : "Start again"}
      />
      <Timeline moment={moment} controls={controls} />
    </main>
  );
}
