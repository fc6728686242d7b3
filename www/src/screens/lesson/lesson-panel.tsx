import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { Lesson } from "#engine";
import { ActivityLabel, type Navigation, NextButton } from "../../course/navigation.tsx";
import { Prediction } from "../../course/prediction.tsx";
import { FollowedPlan } from "../../course/workshop-plan.ts";
import type { OnFork } from "../../player/start.ts";
import { Steps } from "../../player/steps.tsx";
import type { PlaybackControls } from "../../player/use-controls.ts";
import { href } from "../../route.ts";
import { useSession } from "../../session.ts";
import { TakeHome } from "../../share/take-home.tsx";
import { isOver, type Moment } from "../../stage/moment.ts";
import { Icon } from "../../ui/icon.tsx";
import { Prose } from "../../ui/prose.tsx";

interface Props {
  lesson: Lesson;
  navigation: Navigation;
  seed: number;
  moment: Moment;
  controls: PlaybackControls;
  onFork: OnFork;
}

export function LessonPanel({ lesson, navigation, seed, moment, controls, onFork }: Props) {
  const { engine } = useSession();
  const plan = useContext(FollowedPlan);
  const { activity } = navigation;
  const over = isOver(moment);
  const { reveal } = moment.overview;
  const panel = useRef<HTMLDivElement>(null);
  const answer = () => panel.current?.querySelector<HTMLElement>(".prediction");
  useLayoutEffect(() => {
    panel.current?.scrollTo(0, over ? (answer()?.offsetTop ?? 0) - 12 : 0);
  }, [over]);
  return (
    <div class={moment.step === 0 ? "side opening" : "side"} ref={panel}>
      <div class="intro">
        <ActivityLabel activity={activity} />
        <h1>{lesson.title}</h1>
        <Prose text={lesson.question} />
      </div>
      <div class="side-body">
        <Prediction id={activity.id} lesson={lesson} revealed={moment.finished >= reveal} />
        {over ? (
          <>
            {reveal < moment.step && (
              <button
                type="button"
                class="link deciding-step"
                onClick={() => controls.seek(reveal)}
              >
                Go back to step {reveal}, which gives this answer
              </button>
            )}
            <section class="explanation">
              <h2 class="label">Why</h2>
              <Prose text={lesson.explanation} />
            </section>
            <section class="not-promised">
              <h2 class="label">What this does not promise</h2>
              <Prose text={lesson.not_promised} />
            </section>
          </>
        ) : (
          <Steps moment={moment} controls={controls} />
        )}
        <button
          type="button"
          class="link take-over"
          onClick={async () => onFork(await engine.ask("fork", moment.finished), moment.finished)}
        >
          Take over from here, in the sandbox
        </button>
        <TakeHome script={lesson.script} seed={seed} title={lesson.title} />
        {over && (
          <div class="side-foot">
            {moment.overview.has_race && (
              <a
                class="button"
                href={href({ lesson: lesson.name, step: moment.step, seed: seed + 1, plan })}
              >
                <Icon name="again" />
                Race again, with seed {seed + 1}
              </a>
            )}
            <NextButton navigation={navigation} primary />
          </div>
        )}
      </div>
    </div>
  );
}
