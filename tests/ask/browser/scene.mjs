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
const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: NO_BACKGROUND_NETWORK,
  env: { HOME: browserHome, PATH: process.env.PATH },
});

after(async () => {
  await browser.close();
  fs.rmSync(browserHome, { recursive: true, force: true, maxRetries: 5 });
});

/**
 * A test with a desk of its own. It fails if the page throws or breaks its content security policy.
 * @param {string} name
 * @param {(scene: Scene) => Promise<void>} play
 */
export function scenario(name, play) {
  test(name, async () => {
    const scene = new Scene();
    try {
      await scene.open();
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

  async open() {
    this.write(".gitignore", "build/\n");
    this.write("src/cart.js", "export const total = (items) =>\n  items.length;\n");
    for (const args of ["init", "add .", "-c user.name=dev -c user.email=dev@example.com commit -m start"]) {
      execFileSync("git", args.split(" "), { ...this.#options, stdio: "ignore" });
    }
    this.write("src/notes.md", "not committed\n");
    this.write("build/app.js", "built\n");
    this.settings("");
    this.desk = this.#start(["desk", "--no-open"]);
    this.#printed = on(createInterface({ input: this.desk.stdout }), "line");
    this.context = await browser.newContext({ viewport: { width: 960, height: 720 } });
    this.page = await this.context.newPage();
    this.page.on("pageerror", (error) => this.faults.push(error.message));
    this.page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && this.faults.push(line.text()));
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

  /** @param {string} more Further lines of the user's file. */
  settings(more) {
    this.write("../.askfirst/permissions.toml", `version = 1\nmode = "cautious"\n${more}\n`);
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
    return this.#ask(["exec", "--no-sandbox", command], "");
  }

  /**
   * A call from Codex, whose hook asks at the desk. It runs nothing, and answers `{}` if the call may run.
   * @param {string} command
   */
  codex(command, tool = "Bash") {
    const payload = { hook_event_name: "PreToolUse", session_id: "one", turn_id: "1", cwd: this.project };
    return this.#ask(["hook", "codex"], JSON.stringify({ ...payload, tool_name: tool, tool_input: { command } }));
  }

  /**
   * The card that shows `words`, once it takes answers.
   * @param {string} words
   */
  async card(words) {
    await this.page.locator("article:not(.unsteady)", { hasText: words }).waitFor();
    return this.page.locator("article", { hasText: words });
  }

  /** @param {string} name */
  click(name, within = this.page) {
    return within.getByRole("button", { name, exact: true }).click();
  }

  /** @param {string} name */
  tab(name) {
    return this.page.getByRole("tab", { name }).click();
  }

  /**
   * @param {string[]} args
   * @param {string} input
   */
  #ask(args, input) {
    const child = this.#start(args);
    child.stdin.end(input);
    const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
    return Object.assign(ended.then(([[code], ...streams]) => ({ code, said: streams.join("") })), { child });
  }

  /**
   * Detached, it has no terminal to ask at.
   * @param {string[]} args
   */
  #start(args) {
    const child = spawn(ASKFIRST, args, { ...this.#options, detached: true });
    this.#children.push(child);
    return child;
  }
}
