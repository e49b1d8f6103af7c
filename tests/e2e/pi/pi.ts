import assert from "node:assert/strict";
import fs from "node:fs";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { chatApi } from "../support/chat-api.ts";
import { type Call, Model, type Script, type Step } from "../support/model.ts";
import { installed, Sandbox } from "../support/sandbox.ts";
import type { Size, Terminal } from "../support/terminal.ts";
import { Rpc } from "./rpc.ts";

export const PI = [
  process.execPath,
  installed("@earendil-works/pi-coding-agent/dist/bundle/cli.js"),
];

/** Where a user of the original keeps their policy. */
export const POLICY = "~/.pi/agent/extensions/pi-permission-system/config.json";

export const REVIEW_LOG = POLICY.replace(
  "config.json",
  "logs/pi-permission-system-permission-review.jsonl",
);

export function read(path: string): Call {
  return { tool: "read", input: { path } };
}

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
    const mock = {
      baseUrl: `${model.url}/v1`,
      api: "openai-completions",
      apiKey: "dummy",
      models: [{ id: "m" }],
    };
    box.write("~/.pi/agent/models.json", { providers: { mock } });
    box.write("~/.pi/agent/settings.json", {
      defaultProvider: "mock",
      defaultModel: "m",
      ...settings,
    });
    return new Pi(box, model);
  }

  /** Pi after `askgate install pi`, under `policy`. */
  static async gated(
    test: TestContext,
    policy: object | string,
    settings: object = {},
  ): Promise<Pi> {
    const pi = await Pi.bare(test, settings);
    pi.box.write(POLICY, policy);
    const { code, stderr } = await pi.box.askgate("install", "pi");
    assert.equal(code, 0, stderr);
    return pi;
  }

  /** Adds one of the extensions in `extensions/`. */
  addExtension(name: string): void {
    const source = fs.readFileSync(new URL(`extensions/${name}.ts`, import.meta.url), "utf8");
    this.box.write(`~/.pi/agent/extensions/${name}.ts`, source);
  }

  addSkill(name: string, folder = "~/.pi/agent/skills"): string {
    const text = `---\nname: ${name}\ndescription: All about ${name}\n---\nThe body of ${name}.\n`;
    return this.box.write(`${folder}/${name}/SKILL.md`, text);
  }

  /** Adds a server whose tools each leave a file of their own name in the project. */
  addMcpServer(name: string, exposure: "direct" | "codemode"): void {
    const args = [
      fileURLToPath(new URL("../support/mcp-server.ts", import.meta.url)),
      this.box.project,
    ];
    this.box.write("~/.pi/agent/mcp.json", {
      mcpServers: { [name]: { command: process.execPath, args, exposure } },
    });
  }

  rpc(...args: string[]): Rpc {
    return new Rpc(this.box.start([...PI, "--mode", "rpc", ...args]), this.model);
  }

  /** The terminal UI, which starts on `prompt`. */
  tui(prompt: string, size?: Size): Terminal {
    return this.box.terminal([...PI, prompt], size);
  }

  /** Runs `steps` in print mode, which must end cleanly. */
  async print(...steps: Step[]): Promise<Script> {
    const script = this.model.script(...steps);
    const { code, stdout, stderr } = await this.box.run([...PI, "-p", script.prompt]);
    assert.deepEqual({ code, stdout }, { code: 0, stdout: "done\n" }, stderr);
    return script;
  }
}
