// One run of `spillgate pipe`. It sends each command at once, and matches the replies by their order.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { Reply } from "#engine";
import { QueueError } from "./errors.ts";
import { readJsonLines } from "./lines.ts";

const MOST_ERROR_CHARACTERS = 2000;
const HOW_TO_INSTALL =
  "To install it, run `pip install` on Spillgate's wheel, or `cargo install --path .` in its " +
  "checkout. If it is not on the PATH, give its path as the option `program`.";

interface Call {
  resolve(reply: Reply): void;
  reject(error: Error): void;
}

export class Pipe {
  hasEnded = false;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ended: Promise<void>;
  /** The calls that wait for a reply, by their place in the order. */
  readonly #calls = new Map<number, Call>();
  #sent = 0;
  #answered = 0;

  constructor(program: string, path: string) {
    // In its own process group, it outlives a Ctrl-C that the caller handles. It ends with its input.
    const child = spawn(program, ["pipe", path], { detached: true });
    this.#child = child;
    let errors = "";
    let unusable: string | undefined;
    child.on("error", ({ message }) => {
      unusable = `the program ${program} cannot be started (${message})`;
    });
    this.#ended = new Promise((resolve) => {
      child.on("close", (code, signal) => {
        this.hasEnded = true;
        const cause =
          `\`${program} pipe\` ended (${signal ?? `exit code ${code}`}) before it replied, ` +
          `so the command may have run.\n${errors}`;
        for (const { reject } of this.#calls.values())
          reject(
            unusable
              ? new QueueError("no_program", `${unusable}. ${HOW_TO_INSTALL}`)
              : new QueueError("pipe_ended", cause.trim()),
          );
        resolve();
      });
    });
    // A write fails only if the program has gone, which the calls hear of above.
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text) => {
      errors = (errors + text).slice(-MOST_ERROR_CHARACTERS);
    });
    readJsonLines(
      child.stdout,
      (reply: Reply) => this.#answer(reply),
      () => {
        unusable = `${program} is not the spillgate program: its reply is not JSON`;
        child.kill("SIGKILL");
      },
    );
  }

  call(json: string): Promise<Reply> {
    const { stdin } = this.#child;
    if (this.#calls.size === 0) this.#keepNodeAlive(true);
    // The calls of one tick leave in one write, so that they can share a commit.
    if (!stdin.writableCorked) {
      stdin.cork();
      process.nextTick(() => stdin.uncork());
    }
    stdin.write(`${json}\n`);
    return new Promise((resolve, reject) => this.#calls.set(this.#sent++, { resolve, reject }));
  }

  /** Resolves once every call has its reply, and the program has ended. */
  close(): Promise<void> {
    if (!this.hasEnded) this.#keepNodeAlive(true);
    this.#child.stdin.end();
    return this.#ended;
  }

  #answer(reply: Reply): void {
    this.#calls.get(this.#answered)?.resolve(reply);
    this.#calls.delete(this.#answered++);
    if (this.#calls.size === 0 && !this.#child.stdin.writableEnded) this.#keepNodeAlive(false);
  }

  #keepNodeAlive(isNeeded: boolean): void {
    const { stdout, stderr } = this.#child;
    for (const handle of [this.#child, stdout as Socket, stderr as Socket])
      isNeeded ? handle.ref() : handle.unref();
  }
}
