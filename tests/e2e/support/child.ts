import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { until } from "./wait.ts";

export interface Launch {
  cwd: string;
  env: Record<string, string>;
}

export interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** A running program. One that speaks JSON lines is driven with `send` and `next`. */
export class Child {
  stdout = "";
  stderr = "";
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #taken = new Set<number>();
  #code: number | null | undefined;

  constructor([program = "", ...args]: string[], launch: Launch) {
    this.#process = spawn(program, args, { ...launch, detached: true });
    this.#process.stdout.setEncoding("utf8").on("data", (text: string) => (this.stdout += text));
    this.#process.stderr.setEncoding("utf8").on("data", (text: string) => (this.stderr += text));
    this.#process.on("error", (error) => (this.stderr += error.message));
    this.#process.stdin.on("error", (error) => (this.stderr += error.message));
    this.#process.on("close", (code) => (this.#code = code));
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  send(message: object): void {
    this.#process.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Every whole line printed so far. */
  lines<T>(): T[] {
    return this.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  }

  /** Waits for a line that `matches`, and that no earlier call has returned. */
  next<T>(matches: (line: T) => boolean): Promise<T> {
    return until(
      () => `a line that satisfies ${matches}, in:\n${this.stdout.slice(-4000)}\n${this.stderr}`,
      () => {
        const lines = this.lines<T>();
        const index = lines.findIndex((line, index) => !this.#taken.has(index) && matches(line));
        if (index < 0 && this.#code !== undefined)
          throw new Error(`it exited with ${this.#code}: ${this.stderr}`);
        this.#taken.add(index);
        return lines[index];
      },
    );
  }

  /** Closes its input and waits for it to end. */
  finish(): Promise<Exit> {
    this.#process.stdin.end();
    return until(
      () =>
        `the end of ${this.#process.spawnargs.join(" ")}:\n${this.stdout.slice(-4000)}\n${this.stderr}`,
      () =>
        this.#code !== undefined && { code: this.#code, stdout: this.stdout, stderr: this.stderr },
    );
  }

  /** Ends it and all that it started. */
  kill(): void {
    if (this.#code !== undefined || this.pid === undefined) return;
    try {
      process.kill(-this.pid, "SIGKILL");
    } catch {
      // It has just ended by itself.
    }
  }
}
