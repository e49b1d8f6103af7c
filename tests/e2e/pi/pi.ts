import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { type Call, Model, type Script, type Step } from "../support/model.ts";
import { installed, Sandbox } from "../support/sandbox.ts";
import { chatApi } from "./chat-api.ts";

export const PI = [process.execPath, installed("@earendil-works/pi-coding-agent/dist/bundle/cli.js")];

export function bash(command: string): Call {
  return { tool: "bash", input: { command } };
}

/** Real Pi in a sandbox, talking to a scripted model. */
export class Pi {
  readonly box: Sandbox;
  readonly model: Model;

  private constructor(box: Sandbox, model: Model) {
    this.box = box;
    this.model = model;
  }

  /** Pi as it comes, without askgate. */
  static async bare(test: TestContext, settings: object = {}): Promise<Pi> {
    const [box, model] = [new Sandbox(test), await Model.start(test, chatApi)];
    box.env.PI_OFFLINE = "1";
    const mock = { baseUrl: `${model.url}/v1`, api: "openai-completions", apiKey: "dummy", models: [{ id: "m" }] };
    box.write("~/.pi/agent/models.json", { providers: { mock } });
    box.write("~/.pi/agent/settings.json", { defaultProvider: "mock", defaultModel: "m", ...settings });
    return new Pi(box, model);
  }

  /** Runs `steps` in print mode, which must end cleanly. */
  async print(...steps: Step[]): Promise<Script> {
    const script = this.model.script(...steps);
    const { code, stdout, stderr } = await this.box.run([...PI, "-p", script.prompt]);
    assert.deepEqual({ code, stdout }, { code: 0, stdout: "done\n" }, stderr);
    return script;
  }
}
