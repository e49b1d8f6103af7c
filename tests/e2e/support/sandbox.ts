import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { TestContext } from "node:test";
import { Child, type Exit, type Launch } from "./child.ts";
import { type Size, Terminal } from "./terminal.ts";

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: start the tests with tests/e2e/run`);
  return value;
}

/** A file of the packages that this suite pins. Agents are run from there alone. */
export function installed(file: string): string {
  return path.join(setting("E2E_MODULES"), file);
}

/**
 * A scratch home and project with a copy of askgate. Programs started in it get no environment but
 * `env`.
 */
export class Sandbox {
  readonly root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "box-")));
  readonly home = path.join(this.root, "home");
  readonly project = path.join(this.home, "project");
  readonly binary = path.join(this.root, "bin", "askgate");
  readonly env: Record<string, string> = {
    HOME: this.home,
    LANG: "C.UTF-8",
    PATH: setting("PATH"),
    TMPDIR: tmpdir(),
  };
  readonly #cleanups: (() => void)[] = [];
  #cwd = this.project;

  constructor(test: TestContext) {
    fs.mkdirSync(this.project, { recursive: true });
    fs.cpSync(setting("ASKGATE"), this.binary, { dereference: true });
    test.after(() => {
      for (const cleanup of this.#cleanups) cleanup();
      fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
    });
  }

  /** `~/x` is in the home, and any other relative name in the project. */
  path(name: string): string {
    return name.startsWith("~/")
      ? path.join(this.home, name.slice(2))
      : path.resolve(this.project, name);
  }

  /** Writes text as it is, and anything else as JSON. Returns the path. */
  write(name: string, content: string | object): string {
    const file = this.path(name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(
      file,
      typeof content === "string" ? content : JSON.stringify(content, null, 2),
    );
    return file;
  }

  read(name: string): string {
    return fs.readFileSync(this.path(name), "utf8");
  }

  exists(name: string): boolean {
    return fs.existsSync(this.path(name));
  }

  /**
   * Makes the project a repository whose policy denies `private/`, puts `secret` there, and starts
   * programs in a sub-folder from now on. Returns the secret file's path.
   */
  async startBelowPolicy(secret: string): Promise<string> {
    this.write(".askgate/config.json", { permission: { path: { "private/*": "deny" } } });
    await this.run(["git", "init", "--quiet"]);
    this.#cwd = path.dirname(this.write("packages/app/README.md", "readable"));
    return this.write("private/plan.txt", secret);
  }

  start(command: string[], env: Record<string, string> = {}): Child {
    const child = new Child(command, this.#launch(env));
    this.#cleanups.push(() => child.kill());
    return child;
  }

  run(command: string[], env: Record<string, string> = {}): Promise<Exit> {
    return this.start(command, env).finish();
  }

  /** Skips `test` aloud, and says so, if this kernel cannot confine. */
  async skipsUnconfinable(test: TestContext): Promise<boolean> {
    const { code, stdout } = await this.askgate("run", "--probe");
    if (code !== 0) test.skip(stdout.trim());
    return code !== 0;
  }

  askgate(...args: string[]): Promise<Exit> {
    return this.run([this.binary, ...args]);
  }

  terminal(command: string[], size: Size = { columns: 80, rows: 24 }): Terminal {
    const socket = path.join(this.root, `tmux-${this.#cleanups.length}`);
    const terminal = new Terminal(socket, command, this.#launch({}), size);
    this.#cleanups.push(() => terminal.close());
    return terminal;
  }

  #launch(env: Record<string, string>): Launch {
    return { cwd: this.#cwd, env: { ...this.env, ...env } };
  }
}
