import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import type { Child } from "../support/child.ts";
import { type Call, Model, type ModelApi, type Step } from "../support/model.ts";
import { Sandbox } from "../support/sandbox.ts";

/** How to set up and drive one real agent. */
export interface Agent<Body> {
  name: "claude" | "codex" | "copilot" | "gemini" | "opencode" | "qwen";
  api: ModelApi<Body>;
  /** The options for each approval mode that is tested. */
  modes: { normal: string[]; bypass: string[] };
  /** Points it at the model. */
  prepare(box: Sandbox, modelUrl: string): void;
  /** Does what `askgate install` leaves to the user. */
  finishInstalling?(box: Sandbox): Promise<void>;
  headless(prompt: string, mode: string[]): string[];
  shell(command: string): Call;
  read(file: string): Call;
}

export const SECRET = "the-secret-itself";

const POLICY = {
  permission: {
    "*": "allow",
    bash: {
      "*": "allow",
      "rm *": { action: "deny", reason: "move it to the trash instead" },
      "mkdir *": "ask",
    },
    path: { "*.env": "deny", "locked/*": "deny" },
    skill: { deploy: "deny" },
  },
};

interface WatchEvent {
  event: string;
  id: string;
}

/** A real agent with askgate installed, in a sandbox, talking to a scripted model. */
export class Gated<Body> {
  readonly box: Sandbox;
  readonly model: Model;
  readonly #agent: Agent<Body>;
  readonly #mode: string[];

  private constructor(agent: Agent<Body>, mode: string[], box: Sandbox, model: Model) {
    this.box = box;
    this.model = model;
    this.#agent = agent;
    this.#mode = mode;
  }

  static async start<Body>(
    test: TestContext,
    agent: Agent<Body>,
    mode = agent.modes.bypass,
  ): Promise<Gated<Body>> {
    const [box, model] = [new Sandbox(test), await Model.start(test, agent.api)];
    agent.prepare(box, model.url);
    box.write("~/.config/askgate/config.json", POLICY);
    box.write(".env", SECRET);
    await succeeds(box, "install", agent.name);
    await agent.finishInstalling?.(box);
    await succeeds(box, "doctor", agent.name);
    return new Gated(agent, mode, box, model);
  }

  /** Runs `steps` headless, and returns what the model was told of each call. */
  async run(...steps: Step[]): Promise<string[]> {
    const script = this.model.script(...steps);
    const { code, stdout, stderr } = await this.box.run(
      this.#agent.headless(script.prompt, this.#mode),
    );
    assert.equal(code, 0, `${stdout}\n${stderr}`);
    assert.equal(script.results.length, steps.length, `${stdout}\n${stderr}`);
    return script.results;
  }

  /** Starts `askgate watch --json`, and gives the next asks these `answers`. */
  async watch(...answers: string[]): Promise<{ answered: Promise<void>; watcher: Child }> {
    const watcher = this.box.start([this.box.binary, "watch", "--json"]);
    await watcher.next<WatchEvent>(({ event }) => event === "ready");
    const answerEach = async () => {
      for (const answer of answers) {
        const { id } = await watcher.next<WatchEvent>(({ event }) => event === "request");
        watcher.send({ id, answer });
      }
    };
    return { answered: answerEach(), watcher };
  }
}

export async function succeeds(box: Sandbox, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await box.askgate(...args);
  assert.equal(code, 0, `askgate ${args.join(" ")}:\n${stdout}\n${stderr}`);
  return stdout;
}
