import { execFileSync, spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Launch } from "./child.ts";
import { until } from "./wait.ts";

export interface Size {
  columns: number;
  rows: number;
}

/** A program in a real terminal: a tmux server of its own. */
export class Terminal {
  readonly #server: string[];
  readonly #launch: Launch;

  constructor(socket: string, command: string[], launch: Launch, size: Size) {
    this.#server = ["-u", "-f", "/dev/null", "-S", socket];
    this.#launch = launch;
    this.tmux(
      "new-session",
      "-d",
      "-x",
      `${size.columns}`,
      "-y",
      `${size.rows}`,
      "env",
      ...command,
    );
  }

  tmux(...args: string[]): string {
    return execFileSync("tmux", [...this.#server, ...args], { ...this.#launch, encoding: "utf8" });
  }

  screen(): string {
    return this.tmux("capture-pane", "-p");
  }

  /** Presses keys, by their tmux names: `y`, `Enter`, `Escape`. */
  press(...keys: string[]): void {
    this.tmux("send-keys", ...keys);
  }

  type(text: string): void {
    this.tmux("send-keys", "-l", "--", text);
  }

  /** Presses each key at a person's pace. */
  async pressSlowly(keys: Iterable<string>, gapMs: number): Promise<void> {
    for (const key of keys) {
      this.press(key);
      await sleep(gapMs);
    }
  }

  /** Holds a key down: one press, the keyboard's delay, and then its repeats. */
  async hold(key: string): Promise<void> {
    await this.pressSlowly([key], 500);
    await this.pressSlowly(Array(20).fill(key), 30);
  }

  paste(text: string, { bracketed }: { bracketed: boolean }): void {
    this.tmux("set-buffer", "--", text);
    this.tmux("paste-buffer", ...(bracketed ? ["-p"] : []));
  }

  resize({ columns, rows }: Size): void {
    this.tmux("resize-window", "-x", `${columns}`, "-y", `${rows}`);
  }

  /** Waits until askgate's dialog takes keys, and then presses these as a person would. */
  async answer(...keys: string[]): Promise<void> {
    await this.shows(/press a key/);
    await this.pressSlowly(keys, 200);
  }

  /** Waits until the screen shows `pattern`, and returns the screen. */
  shows(pattern: RegExp): Promise<string> {
    return this.#until(`${pattern} to show`, (screen) => pattern.test(screen));
  }

  hides(pattern: RegExp): Promise<string> {
    return this.#until(`${pattern} to go`, (screen) => !pattern.test(screen));
  }

  /**
   * Ends the program outright. One that is only hung up on goes on writing to its home while that
   * is deleted.
   */
  close(): void {
    const pane = spawnSync(
      "tmux",
      [...this.#server, "display-message", "-p", "#{pane_pid}"],
      this.#launch,
    );
    const pid = Number(pane.stdout);
    if (pid > 1) spawnSync("sh", ["-c", `kill -s KILL -- -${pid}`]);
    spawnSync("tmux", [...this.#server, "kill-server"], this.#launch);
  }

  #until(what: string, holds: (screen: string) => boolean): Promise<string> {
    return until(
      () => `${what}:\n${this.screen()}`,
      () => {
        const screen = this.screen();
        return holds(screen) && screen;
      },
    );
  }
}
