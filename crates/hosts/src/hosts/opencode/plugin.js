// Written by `askfirst install`, and removed by `askfirst uninstall`. It puts each tool call to the gate.
import { execFile } from "node:child_process";

/** @type {string[]} */
const COMMAND = [];
const TIMEOUT_SECONDS = 0;

/**
 * @param {object} payload
 * @returns {Promise<string>} what the hook printed
 */
function ask(payload) {
  return new Promise((resolve, reject) => {
    const limits = { timeout: TIMEOUT_SECONDS * 1000, killSignal: /** @type {const} */ ("SIGKILL") };
    const hook = execFile(COMMAND[0], COMMAND.slice(1), limits, (error, reply) => (error ? reject(error) : resolve(reply)));
    // The hook stops reading at its size limit, and its reply says so.
    hook.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}

/** @param {{directory: string}} context */
export const Askfirst = async ({ directory }) => {
  /** @type {{mcp?: Record<string, {command?: string[]}>}} */
  let settings = {};
  return {
    /** @param {typeof settings} merged */
    config: async (merged) => {
      settings = merged;
    },
    /**
     * Only a throw stops the call, so anything but the empty reply throws.
     * @param {{tool: string, sessionID: string}} input
     * @param {{args: object}} output
     */
    "tool.execute.before": async (input, output) => {
      const servers = Object.fromEntries(Object.entries(settings.mcp ?? {}).map(([name, it]) => [name, it.command ?? null]));
      const reply = await ask({ input, output, directory, servers }).catch((error) => {
        throw new Error(`askfirst is missing or failed: run askfirst doctor (${error.message})`);
      });
      if (reply.trim() !== "{}") throw new Error(JSON.parse(reply).reason);
    },
  };
};
