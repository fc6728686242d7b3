// The screen that lessons, challenges and the sandbox share. Its child is the left column.

import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Challenge } from "#engine";
import { useShared } from "../session.ts";
import type { SavedRun } from "../share/link.ts";
import { Stage } from "../stage/stage.tsx";
import { closeDefinition } from "../ui/term.tsx";
import { Evidence } from "./evidence.tsx";
import { Account } from "./narration.tsx";
import { Transport } from "./playback-buttons.tsx";
import type { Inquiry } from "./sql-panel.tsx";
import type { OnFork } from "./start.ts";
import { Timeline } from "./timeline.tsx";
import type { Controls } from "./use-controls.ts";
import type { Run } from "./use-run.ts";
import "./player.css";

interface Props {
  run: Run<SavedRun>;
  controls: Controls;
  onFork: OnFork;
  children: ComponentChildren;
  notice?: string | undefined;
  /** What the main button says once the run is over. */
  onward?: string | undefined;
  /** Whether the learner makes the moves. */
  acting?: boolean;
  challenge?: Challenge | undefined;
  /** For its own styles. */
  kind?: "exercise" | "incident";
  /** What Share gives in place of the run. */
  address?: string;
  inquiry?: Inquiry;
  /** Takes the place of the stage and the evidence. */
  instead?: ComponentChildren;
}

export function Theatre({ run: { moment, saved }, controls, acting = false, ...props }: Props) {
  useShared(props.address ?? saved);
  useLayoutEffect(closeDefinition, [saved]);
  return (
    <main class={`theatre ${acting ? "workshop" : (props.kind ?? "")}`}>
      {props.children}
      {props.instead || (
        <>
          <div class="centre">
            <Account moment={moment} notice={props.notice} />
            <Stage moment={moment} show={saved.show} />
          </div>
          <Evidence
            {...{ moment, controls, acting }}
            show={saved.show}
            challenge={props.challenge}
            inquiry={props.inquiry}
            onFork={props.onFork}
          />
        </>
      )}
      <Transport moment={moment} controls={controls} onward={props.onward} />
      <Timeline moment={moment} controls={controls} />
    </main>
  );
}
