// A scratch home with a repository, a running desk, and its page in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { on, once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";

const { chromium } = createRequire(import.meta.url)("playwright-core");

const ASKFIRST = String(process.env.ASKFIRST);
const NO_BACKGROUND_NETWORK = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-first-run",
  "--disable-quic",
];

const browserHome = fs.mkdtempSync(path.join(tmpdir(), "chromium-"));
const LAUNCH = {
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: NO_BACKGROUND_NETWORK,
  env: { HOME: browserHome, PATH: process.env.PATH },
};
const browser = await chromium.launch(LAUNCH);

/** It ends a test that hangs, and measures nothing. */
const PATIENCE_MS = 90_000;

after(async () => {
  await browser.close();
  fs.rmSync(browserHome, { recursive: true, force: true, maxRetries: 5 });
});

/**
 * A test with a desk of its own. It fails if the page throws or breaks its content security policy.
 * @param {string} name
 * @param {(scene: Scene) => Promise<void>} play
 * @param {{ hasProfile?: boolean }} [options] With a profile, the browser keeps its files in the scene's home.
 */
export function scenario(name, play, { hasProfile = false } = {}) {
  test(name, { skip: !new RegExp(process.env.ONLY ?? "").test(name) }, async () => {
    const scene = new Scene();
    try {
      await scene.open(hasProfile);
      await play(scene);
      assert.deepEqual(scene.faults, []);
    } finally {
      await scene.close();
    }
  });
}

class Scene {
  home = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "desk-")));
  project = path.join(this.home, "shop");
  /** @type {string[]} */
  faults = [];
  /** @type {import("node:child_process").ChildProcess[]} */
  #children = [];
  #options = { cwd: this.project, env: { HOME: this.home, PATH: process.env.PATH } };
  #printed;

  async open(hasProfile) {
    this.write(".gitignore", "build/\n");
    this.write("src/cart.js", "export const total = (items) =>\n  items.length;\n");
    this.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n");
    for (const args of ["init", "add .", "commit -m start"]) this.git(...args.split(" "));
    this.write("src/notes.md", "not committed\n");
    this.write("build/app.js", "built\n");
    this.settings("");
    const look = { viewport: { width: 960, height: 720 } };
    const profile = path.join(this.home, "profile");
    this.context = await (hasProfile ? chromium.launchPersistentContext(profile, { ...LAUNCH, ...look }) : browser.newContext(look));
    this.context.setDefaultTimeout(PATIENCE_MS);
    this.context.on("weberror", (error) => this.faults.push(error.error().message));
    this.context.on("console", (line) => /Content Security|Trusted/.test(line.text()) && this.faults.push(line.text()));
    this.page = await this.context.newPage();
    await this.startDesk();
  }

  async startDesk() {
    this.desk = this.start(["desk", "--no-open"]);
    this.#printed = on(createInterface({ input: this.desk.stdout }), "line");
    this.link = await this.nextLink();
    await this.page.goto(this.link);
    await this.page.getByText("Nothing is waiting").waitFor();
  }

  async close() {
    await this.context?.close();
    const running = this.#children.filter((child) => child.kill("SIGKILL"));
    await Promise.all(running.map((child) => once(child, "exit")));
    fs.rmSync(this.home, { recursive: true, force: true });
  }

  async nextLink() {
    for (;;) {
      const [link] = /http:\S+/.exec((await this.#printed.next()).value[0]) ?? [];
      if (link) return link;
    }
  }

  /**
   * @param {string} name From the project.
   * @param {string} contents
   */
  write(name, contents) {
    const file = path.join(this.project, name);
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(file, contents, { mode: 0o600 });
  }

  /** @param {string} name */
  has(name) {
    return fs.existsSync(path.join(this.project, name));
  }

  /** @param {string} name */
  read(name) {
    return fs.readFileSync(path.join(this.project, name), "utf8");
  }

  /** @param {string[]} args */
  git(...args) {
    return execFileSync("git", args, { ...this.#options, encoding: "utf8", stdio: "pipe" });
  }

  /** @param {string} more Further lines of the user's file. */
  settings(more, mode = "cautious") {
    this.write("../.askfirst/permissions.toml", `version = 1\nmode = "${mode}"\n${more}\n`);
  }

  /**
   * The verdict of `askfirst check`.
   * @param {string[]} args
   */
  verdict(...args) {
    return JSON.parse(spawnSync(ASKFIRST, ["check", "--json", ...args], this.#options).stdout.toString()).verdict;
  }

  /** @param {string} command */
  exec(command) {
    return this.run(["exec", "--no-sandbox", command]);
  }

  /**
   * A call from Codex, whose hook asks at the desk. It runs nothing, and answers `{}` if the call may run.
   * @param {string} command
   */
  codex(command, tool = "Bash", session = "one") {
    return this.hook("codex", { session_id: session, turn_id: "1", tool_name: tool, tool_input: { command } });
  }

  /**
   * @param {string} host
   * @param {object} event
   */
  hook(host, event, moment = "before-call") {
    return this.run(["hook", host, "--on", moment, "--timeout", "900"], JSON.stringify({ hook_event_name: "PreToolUse", cwd: this.project, ...event }));
  }

  /**
   * Plays a turn of Claude Code's. Each step is a command for the gate to judge, and what it is then made to have done.
   * @param {string} session
   * @param {string} prompt
   * @param {[command: string, act: () => void][]} steps
   */
  async turn(session, prompt, ...steps) {
    const tell = (/** @type {string} */ moment, /** @type {object} */ event) =>
      this.hook("claude", { session_id: session, permission_mode: "default", ...event }, moment);
    await tell("prompt", { hook_event_name: "UserPromptSubmit", prompt });
    for (const [command, act] of steps) {
      const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: command };
      await tell("before-call", call);
      act();
      await tell("after-call", { ...call, hook_event_name: "PostToolUse", tool_response: { stdout: "", stderr: "" } });
    }
    await tell("turn-end", { hook_event_name: "Stop" });
  }

  /**
   * The card that shows `words`, once it takes answers.
   * @param {string} words
   */
  async card(words) {
    await this.page.locator("#cards article:not(.unsteady)", { hasText: words }).waitFor();
    return this.page.locator("#cards article", { hasText: words });
  }

  /** @param {string} name */
  click(name, within = this.page) {
    return within.getByRole("button", { name, exact: true }).click();
  }

  /** @param {string} name */
  tab(name) {
    return this.page.getByRole("tab", { name }).click();
  }

  /** @param {string[]} args */
  run(args, input = "", program = ASKFIRST, variables = {}) {
    const child = this.start(args, program, variables);
    child.stdin.end(input);
    const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
    return Object.assign(ended.then(([[code], ...streams]) => ({ code, said: streams.join("") })), { child });
  }

  /**
   * Detached, it has no terminal to ask at.
   * @param {string[]} args
   */
  start(args, program = ASKFIRST, variables = {}) {
    const child = spawn(program, args, { cwd: this.project, env: { ...this.#options.env, ...variables }, detached: true });
    this.#children.push(child);
    return child;
  }
}
