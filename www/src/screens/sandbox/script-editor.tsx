// The script editor. It marks the line of the current step, or the line of an error.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Moment } from "../../stage/moment.ts";
import { TextWithCode } from "../../ui/prose.tsx";
import "./script-editor.css";

const MS_AFTER_TYPING = 250;

interface Props {
  script: string;
  error: string | undefined;
  moment: Moment;
  onEdit(script: string): void;
}

export function ScriptEditor({ script, error, moment, onEdit }: Props) {
  const [draft, setDraft] = useState(script);
  useLayoutEffect(() => setDraft(script), [script]);
  useEffect(() => {
    if (draft === script) return;
    const timer = setTimeout(() => onEdit(draft), MS_AFTER_TYPING);
    return () => clearTimeout(timer);
  }, [draft, script]);
  const [, errorLine, cause = error] = /^line (\d+): (.*)$/s.exec(error ?? "") ?? [];
  const line = error ? Number(errorLine ?? 1) : moment.summary?.line;
  const lines = draft.split("\n").length;
  const editor = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const mark = editor.current?.querySelector<HTMLElement>(".line-mark");
    const typing = editor.current?.contains(document.activeElement);
    if (mark && !typing)
      editor.current?.scrollTo(0, mark.offsetTop - editor.current.clientHeight / 2);
  }, [line]);
  return (
    <div class="editor" ref={editor} style={{ "--lines": lines }}>
      {line && (
        <div class={error ? "line-mark broken" : "line-mark"} style={{ "--line-number": line }} />
      )}
      <pre aria-hidden="true">
        {Array.from({ length: lines }, (_, index) => index + 1).join("\n")}
      </pre>
      <textarea
        aria-label="Script"
        aria-invalid={Boolean(error)}
        value={draft}
        wrap="off"
        spellcheck={false}
        autocapitalize="off"
        onInput={(event) => setDraft(event.currentTarget.value)}
      />
      {cause && (
        <p role="alert" class="broken" style={{ "--line-number": line }}>
          {errorLine && `Line ${errorLine}: `}
          <TextWithCode text={cause} />
        </p>
      )}
    </div>
  );
}
