// Written by `askfirst install`, and removed by `askfirst uninstall`. It puts each tool call to the gate.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** @type {string[]} */
const COMMAND = [];
const TIMEOUT_SECONDS = 0;
const WRAPS = false;

const LINKS = join(process.env.ASKFIRST_HOME || join(homedir(), ".askfirst"), "links");
const WRAPPER = join(LINKS, "opencode", "bash");
// A project's plugin names no path, since its machines differ.
const PROGRAM = COMMAND[0] === "askfirst" && existsSync(join(LINKS, "askfirst")) ? join(LINKS, "askfirst") : COMMAND[0];

/**
 * @typedef {{tool: string, sessionID: string, callID: string, args?: object}} ToolCall
 * @typedef {ToolCall & {state?: {status: string, input: object}}} Part
 * @typedef {{result?: object, toModel?: string, toUser?: string}} Remark
 * @typedef {{shell?: string, mcp?: Record<string, {command?: string[]}>}} Settings
 * @typedef {{tui: {showToast(toast: object): Promise<unknown>}}} Client
 */

/** @param {{directory: string, client: Client}} context */
export const Askfirst = async ({ directory, client }) => {
  /** @type {Settings} */
  let settings = {};
  let ownShell = "";
  /** @type {Set<string>} */
  const sessions = new Set();

  /**
   * @param {string} moment
   * @param {object} payload
   * @returns {Promise<string>} what the hook printed
   */
  const ask = (moment, payload) =>
    new Promise((resolve, reject) => {
      const servers = Object.fromEntries(Object.entries(settings.mcp ?? {}).map(([name, it]) => [name, it.command ?? null]));
      const env = { ...process.env, ASKFIRST_HOST_WRAPPER: settings.shell ?? "" };
      const limits = { env, maxBuffer: Infinity, timeout: TIMEOUT_SECONDS * 1000, killSignal: /** @type {const} */ ("SIGKILL") };
      const words = [...COMMAND.slice(1), "--on", moment];
      const hook = execFile(PROGRAM, words, limits, (error, reply) => (error ? reject(error) : resolve(reply)));
      // The hook stops reading at its size limit, and its reply says so.
      hook.stdin?.on("error", () => {}).end(JSON.stringify({ ...payload, directory, servers }));
    });

  /**
   * No call waits for these, so a failure stops nothing.
   * @param {string} moment
   * @param {object} payload
   * @returns {Promise<Remark>}
   */
  const tell = async (moment, payload) => {
    /** @type {Remark} */
    const remark = await ask(moment, payload).then(JSON.parse).catch(() => ({}));
    if (remark.toUser) client.tui.showToast({ body: { message: remark.toUser, variant: "warning" } }).catch(() => {});
    return remark;
  };

  return {
    /** @param {Settings} merged */
    config: async (merged) => {
      settings = merged;
      // OpenCode would fall back to bash without a word. The hook sees the setting, and refuses if it needs the wrapper.
      if (WRAPS && existsSync(WRAPPER) && merged.shell !== WRAPPER) [ownShell, merged.shell] = [merged.shell ?? "", WRAPPER];
    },
    /**
     * @param {{sessionID?: string, callID?: string}} input
     * @param {{env: Record<string, string>}} output
     */
    "shell.env": async ({ sessionID = "", callID = "" }, { env }) => {
      if (settings.shell !== WRAPPER) return;
      Object.assign(env, { ASKFIRST_HOST_CALL: callID, ASKFIRST_HOST_SESSION: sessionID }, ownShell && { ASKFIRST_HOST_SHELL: ownShell });
    },
    /**
     * Only a throw stops the call, so anything but the empty reply throws.
     * @param {ToolCall} input
     * @param {{args: object}} output
     */
    "tool.execute.before": async (input, output) => {
      const reply = await ask("before-call", { input, output }).catch((error) => {
        throw new Error(`askfirst is missing or failed: run askfirst doctor (${error.message})`);
      });
      if (reply.trim() !== "{}") throw new Error(JSON.parse(reply).reason);
    },
    /**
     * @param {ToolCall} input
     * @param {{output?: string, content?: object[]}} [result] an MCP tool's has `content`
     */
    "tool.execute.after": async (input, result = {}) => {
      const remark = await tell("after-call", { input, output: { args: input.args }, result });
      Object.assign(result, remark.result);
      if (remark.toModel && result.content) result.content.push({ type: "text", text: remark.toModel });
      else if (remark.toModel) result.output = `${result.output ?? ""}\n${remark.toModel}`;
    },
    /**
     * @param {{sessionID: string}} input
     * @param {{parts: {text?: string}[]}} output
     */
    "chat.message": async (input, { parts }) => {
      sessions.add(input.sessionID);
      await tell("prompt", { input, prompt: parts.find((part) => part.text)?.text });
    },
    /** @param {{event: {type: string, properties: {sessionID?: string, info?: {id: string}, part?: Part}}}} input */
    event: async ({ event: { type, properties } }) => {
      const { part, sessionID = properties.info?.id } = properties;
      if (type === "session.created") await tell("session-start", { input: { sessionID } });
      if (type === "session.idle") await tell("turn-end", { input: { sessionID } });
      // A tool that fails gets no call after it.
      if (type === "message.part.updated" && part?.state?.status === "error") {
        await tell("after-call", { input: part, output: { args: part.state.input } });
      }
    },
    dispose: async () => {
      await Promise.all([...sessions].map((sessionID) => tell("session-end", { input: { sessionID } })));
    },
  };
};
