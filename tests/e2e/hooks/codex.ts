import assert from "node:assert/strict";
import { eventStream, type ModelApi, type Request } from "../support/model.ts";
import { installed, type Sandbox } from "../support/sandbox.ts";
import type { Agent } from "./gated.ts";

type Content = string | { text?: string }[];

interface Body {
  instructions?: string;
  input: { type: string; role?: string; content?: Content; output?: Content }[];
  tools?: { name?: string }[];
}

interface HookList {
  id?: number;
  result: { data: { hooks: { key: string; currentHash: string }[] }[] };
}

function textOf(content: Content = ""): string {
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
}

/** OpenAI's responses, streamed. A call whose input is text is to a free-text tool. */
const api: ModelApi<Body> = {
  read(path, { instructions = "", input, tools = [] }) {
    if (path !== "/v1/responses") return undefined;
    const messages = input.flatMap(({ type, role, content, output }): Request["messages"] => {
      if (type.endsWith("_output")) return [{ from: "tool", text: textOf(output) }];
      return role === "user" ? [{ from: "user", text: textOf(content) }] : [];
    });
    return { system: instructions, tools: tools.flatMap(({ name }) => name ?? []), messages };
  },

  reply(calls) {
    const items = calls.map(({ id, tool, input }) =>
      typeof input === "string"
        ? { type: "custom_tool_call", call_id: id, name: tool, input }
        : { type: "function_call", call_id: id, name: tool, arguments: JSON.stringify(input) },
    );
    const done = {
      type: "message",
      role: "assistant",
      id: "m",
      content: [{ type: "output_text", text: "done" }],
    };
    return eventStream([
      { type: "response.created", response: { id: "r" } },
      ...(calls.length > 0 ? items : [done]).map((item) => ({
        type: "response.output_item.done",
        item,
      })),
      { type: "response.completed", response: { id: "r" } },
    ]);
  },
};

const CODEX = [process.execPath, installed("@openai/codex/bin/codex.js")];
const CONFIG = "~/.codex/config.toml";

/**
 * Records what Codex itself would once a person has reviewed the hooks. Until then, `askgate
 * doctor` must object.
 */
async function reviewHooks(box: Sandbox): Promise<void> {
  assert.match((await box.askgate("doctor", "codex")).stdout, /has not been reviewed/);
  const server = box.start([...CODEX, "app-server"]);
  server.send({
    id: 1,
    method: "initialize",
    params: { clientInfo: { name: "test", version: "1" } },
  });
  await server.next<HookList>(({ id }) => id === 1);
  server.send({ method: "initialized" });
  server.send({ id: 2, method: "hooks/list", params: { cwds: [box.project] } });
  const { result } = await server.next<HookList>(({ id }) => id === 2);
  await server.finish();
  const states = result.data
    .flatMap(({ hooks }) => hooks)
    .map(
      ({ key, currentHash }) =>
        `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
    );
  box.write(CONFIG, box.read(CONFIG) + states.join(""));
}

export const codex: Agent<Body> = {
  name: "codex",
  api,
  modes: {
    normal: ["--sandbox", "workspace-write"],
    bypass: ["--dangerously-bypass-approvals-and-sandbox"],
  },
  prepare(box, modelUrl) {
    box.env.MOCK_KEY = "dummy";
    const lines = [
      'model = "gpt-5.5"',
      'model_provider = "mock"',
      "check_for_update_on_startup = false",
      `model_providers.mock = { name = "mock", base_url = "${modelUrl}/v1", env_key = "MOCK_KEY", wire_api = "responses" }`,
      "analytics.enabled = false",
      "features = { daemon_auto_start = false, daemon_updates = false, plugins = false, apps = false }",
    ];
    box.write(CONFIG, `${lines.join("\n")}\n`);
  },
  finishInstalling: reviewHooks,
  headless: (prompt, mode) => [...CODEX, "exec", "--skip-git-repo-check", ...mode, prompt],
  shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
  read: (file) => ({ tool: "exec_command", input: { cmd: `cat ${file}` } }),
};
