import assert from "node:assert/strict";
import type { Child } from "../support/child.ts";
import type { Model, Script, Step } from "../support/model.ts";

/** A line that Pi prints in RPC mode. */
export interface Line {
  type: string;
  id?: string;
  method?: string;
  title?: string;
  options?: string[];
  message?: string;
  statusText?: string;
  error?: string;
}

/** A client of Pi's RPC mode. */
export class Rpc {
  readonly child: Child;
  readonly #model: Model;
  #commands = 0;

  constructor(child: Child, model: Model) {
    this.child = child;
    this.#model = model;
  }

  /** Sends a command, and waits for Pi's response to it. */
  command(type: string, fields: object = {}): Promise<Line> {
    const id = `${this.#commands++}`;
    this.child.send({ id, type, ...fields });
    return this.child.next((line: Line) => line.type === "response" && line.id === id);
  }

  say(message: string): Promise<Line> {
    return this.command("prompt", { message });
  }

  async begin(...steps: Step[]): Promise<Script> {
    const script = this.#model.script(...steps);
    await this.say(script.prompt);
    return script;
  }

  async settled(): Promise<void> {
    await this.child.next((line: Line) => line.type === "agent_settled");
  }

  /** Runs `steps`, none of which may prompt. */
  async run(...steps: Step[]): Promise<Script> {
    const script = await this.begin(...steps);
    const end = await this.child.next(
      (line: Line) => line.type === "agent_settled" || line.method === "select",
    );
    assert.equal(end.title, undefined);
    return script;
  }

  /** Runs `step`, and answers its prompt. */
  async answering(step: Step, choice: string): Promise<Script> {
    const script = await this.begin(step);
    await this.choose(choice);
    await this.settled();
    return script;
  }

  next(method: "select" | "input"): Promise<Line> {
    return this.child.next((line: Line) => line.method === method);
  }

  reply({ id }: Line, value: string | undefined): void {
    this.child.send({
      type: "extension_ui_response",
      id,
      ...(value === undefined ? { cancelled: true } : { value }),
    });
  }

  /** Answers the next dialog with one of its options, and returns the dialog. */
  async choose(choice: string | RegExp): Promise<Line> {
    const dialog = await this.next("select");
    const option = dialog.options?.find((label) =>
      typeof choice === "string" ? label === choice : choice.test(label),
    );
    assert.ok(option, `${choice} is not offered in ${JSON.stringify(dialog)}`);
    this.reply(dialog, option);
    return dialog;
  }

  async notified(pattern: RegExp): Promise<string> {
    const line = await this.child.next(
      (line: Line) => line.method === "notify" && pattern.test(line.message ?? ""),
    );
    return line.message ?? "";
  }

  /** All that the UI has been asked to do with `method`. */
  all(method: string): Line[] {
    return this.child.lines<Line>().filter((line) => line.method === method);
  }

  /** Pi must exit cleanly, and no handler may have thrown. */
  async quit(): Promise<void> {
    const { code, stderr } = await this.child.finish();
    const errors = this.child.lines<Line>().filter(({ type }) => type === "extension_error");
    assert.deepEqual({ code, errors }, { code: 0, errors: [] }, stderr);
  }
}
