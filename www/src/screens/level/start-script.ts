// Reads a level's start script, and gives the commands that do the same with a real queue.

import type { Level } from "#engine";
import { shellWord } from "../../ui/shell-word.ts";

export const HANDLER_FILE = "handler.mjs";

/** A level's limits on size are small so that they fit the stage. Real work would not fit them. */
const SIZE = /payload|bytes|slots/;
const DURATION = /lease|timeout|deadline|backoff|delay/;

export function tasksOf({ start }: Level) {
  return [...start.matchAll(/(\S+): admit (\S+) (".*")(.*)/g)].map(
    ([, actor = "", id = "", payload = "", options = ""]) => ({
      id,
      payload: JSON.parse(payload) as string,
      options: options.includes(" tenant=") ? options : ` tenant=${actor}${options}`,
    }),
  );
}

/** The variables in which a handler finds the level's services. */
export function variablesOf({ start }: Level): string[] {
  return [...start.matchAll(/^service (\w+)/gm)].map(([, name]) => `${name?.toUpperCase()}_URL`);
}

/** Turns options such as ` idempotent lease=30000` into flags. A level's tick is a millisecond. */
function flagsOf(options: string): string {
  return options.replace(/ +(\w+)(?:=(\S+))?/g, (_, name: string, value?: string) => {
    if (SIZE.test(name)) return "";
    const flag = ` --${name.replaceAll("_", "-")}`;
    if (!value) return flag;
    return `${flag} ${DURATION.test(name) ? `${value}ms`.replace(/\B000ms/, "s") : shellWord(value)}`;
  });
}

export function commandsOf(level: Level): string {
  const command = (name: string, rest: string) => `spillgate ${name} ${level.name}.sqlite${rest}\n`;
  return [
    command("init", flagsOf(/^queue(.*)/m.exec(level.start)?.[1] ?? "")),
    ...[...level.start.matchAll(/^\S+: fund (\S+) (\d+)/gm)].map(([, account, limit]) =>
      command("fund", flagsOf(` account=${account} limit=${limit}`)),
    ),
    ...tasksOf(level).map(({ id, payload, options }) =>
      command("admit", `${flagsOf(` id=${id}${options}`)} --payload=${shellWord(payload)}`),
    ),
    command("work", ` --drain --serve -- npx --no spillgate-serve ${HANDLER_FILE}`),
  ].join("");
}
