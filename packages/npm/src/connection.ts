// The child process, and the requests that wait for it.

import { type ChildProcessByStdio, spawn } from "node:child_process";
import { statSync } from "node:fs";
import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";

import type { Answer, Question } from "./protocol.js";

export type Ask = (question: Question) => Answer | Promise<Answer>;

/** The gate could not do what was asked. No permit comes of it. */
export class GateError extends Error {
  override name = "GateError";
}

interface Waiting {
  resolve(result: unknown): void;
  reject(error: unknown): void;
  ask: Ask | undefined;
}

interface Message {
  id: number | null;
  params?: Question & { request: number };
  result?: unknown;
  error?: { message: string };
}

export class Connection {
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #waiting = new Map<number, Waiting>();
  readonly #closed: Promise<void>;
  #requests = 0;
  #failure: GateError | undefined;

  constructor(binary: string, args: string[], cwd: string | undefined) {
    // `spawn` would blame the binary.
    if (cwd && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new GateError(`cwd is no folder: ${cwd}`);
    this.#child = spawn(binary, ["serve", ...args], { cwd, stdio: ["pipe", "pipe", "inherit"] });
    this.#child.on("error", (error) => (this.#failure ??= new GateError(`askfirst serve: ${error.message}`)));
    // If the child has gone, `close` fails every request.
    this.#child.stdin.on("error", () => {});
    this.#closed = new Promise((resolve) => {
      this.#child.on("close", () => {
        this.#failure ??= new GateError("askfirst serve has ended");
        this.#waiting.forEach((waiting) => waiting.reject(this.#failure));
        resolve();
      });
    });
    // Not readline, which also ends a line at U+2028.
    let begun = "";
    this.#child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const [first = "", ...rest] = chunk.split("\n");
      const lines = [begun + first, ...rest];
      begun = lines.pop() ?? "";
      lines.forEach((line) => this.#receive(JSON.parse(line) as Message));
    });
    this.#holdProcess(false);
  }

  /** `signal` withdraws the request's question, or stops its command. */
  request<Result>(method: string, params: object, ask?: Ask, signal?: AbortSignal): Promise<Result> {
    const id = this.#requests++;
    const cancel = (): void => this.notify("cancel", { request: id });
    return new Promise<Result>((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      signal?.throwIfAborted();
      this.#write({ id, method, params });
      this.#waiting.set(id, { resolve, reject, ask });
      this.#holdProcess(true);
      signal?.addEventListener("abort", cancel);
    }).finally(() => signal?.removeEventListener("abort", cancel));
  }

  notify(method: string, params: object): void {
    this.#write({ method, params });
  }

  close(): Promise<void> {
    this.#failure ??= new GateError("the gate is closed");
    this.#holdProcess(true);
    this.#child.stdin.end();
    return this.#closed;
  }

  #write(message: object): void {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message }, asJson)}\n`);
  }

  #receive({ id, params, result, error }: Message): void {
    if (id === null) return process.emitWarning(`askfirst: ${error?.message}`);
    if (params) return void this.#put(id, params, this.#waiting.get(params.request));
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    this.#holdProcess(this.#waiting.size > 0 || this.#failure !== undefined);
    if (error) waiting?.reject(new GateError(error.message));
    else waiting?.resolve(result);
  }

  async #put(id: number, question: Question, waiting: Waiting | undefined): Promise<void> {
    let answer: Answer | undefined;
    try {
      answer = await waiting?.ask?.(question);
    } catch (error) {
      waiting?.reject(error);
    }
    this.#write({ id, result: answer === true ? "once" : answer || { no: "" } });
  }

  /** An idle gate does not keep Node running. */
  #holdProcess(holds: boolean): void {
    for (const handle of [this.#child, this.#child.stdout as Socket]) handle[holds ? "ref" : "unref"]();
  }
}

/** JSON would show a map or a set as empty, and has no bigint. */
function asJson(_key: string, value: unknown): unknown {
  if (value instanceof Map || value instanceof Set) return [...value];
  return typeof value === "bigint" ? String(value) : value;
}
