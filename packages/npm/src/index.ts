// A permission gate for an AI agent's tool calls. Every decision is made by the `askfirst serve` that this starts.

import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { types } from "node:util";

import { type Ask, Connection, GateError } from "./connection.js";
import type { Authorization, Decision, Diff, Ended, Finished, Level, Mode, Step, Undone } from "./protocol.js";

export { type Ask, GateError } from "./connection.js";
export type * from "./protocol.js";

export interface GateOptions {
  /** Your agent's name, for prompts and the log. */
  name?: string;
  /** Your own dialog. Without one, the terminal asks, and then the desk. */
  ask?: Ask;
  cwd?: string;
  session?: string;
  mode?: Mode;
  /** Those of `askfirst serve`. */
  flags?: string[];
  binary?: string;
}

export interface CallOptions {
  /** For a tool of your own. */
  level?: Level;
  cwd?: string;
}

export interface AuthorizeOptions extends CallOptions {
  ask?: Ask;
  /** Withdraws the question. */
  signal?: AbortSignal;
}

export interface RunOptions {
  /** In seconds. */
  timeout?: number;
  maxBytes?: number;
  /** Withdraws the question, or stops the command. */
  signal?: AbortSignal;
}

/** One session of an agent. Its calls may overlap. */
export class Gate {
  readonly #connection: Connection;
  readonly #session: string;
  readonly #ask: Ask | undefined;

  constructor({ name = "node", ask, cwd, session = randomUUID(), mode, flags = [], binary }: GateOptions = {}) {
    const args = [`--name=${name}`, "--begin-in=.", ...(mode ? [`--mode=${mode}`] : []), ...flags];
    this.#connection = new Connection(binary ?? fileURLToPath(new URL("../bin/askfirst", import.meta.url)), args, cwd);
    this.#session = session;
    this.#ask = ask;
  }

  /** Ends the session, and stops what still runs. */
  close(): Promise<void> {
    this.#connection.notify("end_session", { session: this.#session });
    return this.#connection.close();
  }

  /** Wraps a tool of your own, which gets a copy of the approved arguments first. A refusal becomes its result. */
  guard<Args extends object, Rest extends unknown[], Result, This = unknown>(
    name: string,
    level: Level,
    tool: (this: This, args: Args, ...rest: Rest) => Result | Promise<Result>,
  ): (this: This, args: Args, ...rest: Rest) => Promise<Result | string> {
    if (types.isGeneratorFunction(tool)) {
      throw new TypeError("a generator cannot be guarded, since its body runs after the call has ended");
    }
    const guarded = async (owner: This, args: Args, rest: Rest): Promise<Result | string> => {
      const cwd = process.cwd();
      const { permit, refusal } = await this.authorize(name, args, { level, cwd });
      if (permit === null) return refusal;
      let result: Result;
      try {
        if (process.cwd() !== cwd) throw new GateError("the working directory changed while the call waited");
        result = await tool.call(owner, args, ...rest);
      } catch (error) {
        await this.finish(permit, 1);
        throw error;
      }
      const { notice, warning } = await this.finish(permit);
      warn(notice, warning);
      return notice && typeof result === "string" ? `${result}\n${notice}` : result;
    };
    return async function (args, ...rest) {
      return await guarded(this, copyOf(args), rest);
    };
  }

  /** A ready tool: runs bash text, confined and recorded, and gives its output or the refusal. */
  async shell(command: string, { ask, ...options }: RunOptions & { ask?: Ask } = {}): Promise<string> {
    const { permit, refusal } = await this.authorize("shell", { command }, { ask, signal: options.signal });
    if (permit === null) return refusal;
    const { code, stopped, output, notes, warning } = await this.run(permit, options);
    warn(warning);
    const ending = stopped ? "[stopped]" : code ? `[exit code ${code}]` : "";
    return [output.trimEnd(), ending, ...notes].filter(Boolean).join("\n");
  }

  /** Says what would happen, with no side effect. */
  check(tool: string, args: object, { level, cwd }: CallOptions = {}): Promise<Decision> {
    return this.#connection.request("check", { tool, args, level, cwd, session: this.#session });
  }

  /** Decides, asks, saves and logs. Hand the permit to `run`, or do the work yourself and then `finish` it. */
  authorize(tool: string, args: object, options: AuthorizeOptions = {}): Promise<Authorization> {
    const { level, cwd, ask = this.#ask, signal } = options;
    const params = { tool, args, level, cwd, session: this.#session, ask: ask && ["client"] };
    return this.#connection.request("authorize", params, ask, signal);
  }

  /** Runs a permitted shell call in the sandbox. */
  run(permit: number, { timeout, maxBytes, signal }: RunOptions = {}): Promise<Finished> {
    // The request will not be sent, and nothing else would close the step.
    if (signal?.aborted) this.#connection.notify("finish", { permit });
    return this.#connection.request("run", { permit, timeout, max_bytes: maxBytes }, undefined, signal);
  }

  /** Closes the step of a call that you ran yourself. */
  finish(permit: number, status = 0): Promise<Ended> {
    return this.#connection.request("finish", { permit, status });
  }

  /** Groups the steps that follow. `diff` and `undo` take the id that it gives. */
  beginTurn(prompt: string): Promise<string | null> {
    return this.#connection.request("begin_turn", { session: this.#session, prompt });
  }

  /** What calls have changed in this workspace, the latest first. */
  steps(): Promise<Step[]> {
    return this.#connection.request("steps", {});
  }

  /** What a step or a turn changed; by default this session's latest step. */
  diff(id?: string, { paths }: { paths?: string[] } = {}): Promise<Diff> {
    return this.#connection.request("diff", { id, paths, session: this.#session });
  }

  /** Takes a step or a turn back, and keeps later edits; by default this session's latest step. */
  undo(id?: string, options: { paths?: string[]; dryRun?: boolean; force?: boolean } = {}): Promise<Undone> {
    const { paths, dryRun, force } = options;
    return this.#connection.request("undo", { id, paths, dry_run: dryRun, force, session: this.#session });
  }
}

/** The caller may change its own object while the question is open. */
function copyOf<Args>(args: Args): Args {
  try {
    return structuredClone(args);
  } catch (cause) {
    throw new GateError("a guarded tool's arguments must be plain data", { cause });
  }
}

function warn(...texts: (string | null)[]): void {
  for (const text of texts) if (text) process.emitWarning(text, "askfirst");
}
