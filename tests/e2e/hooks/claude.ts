import { eventStream, type ModelApi, type Request } from "../support/model.ts";
import { installed } from "../support/sandbox.ts";
import type { Agent } from "./gated.ts";

type Content = string | { type: string; text?: string; content?: Content }[];

interface Body {
  system?: Content;
  messages: { role: string; content: Content }[];
  tools?: { name: string }[];
}

function textOf(content: Content = ""): string {
  return typeof content === "string"
    ? content
    : content.map((block) => block.text ?? "").join("\n");
}

function messagesOf(content: Content): Request["messages"] {
  if (typeof content === "string") return [{ from: "user", text: content }];
  return content.map((block) =>
    block.type === "tool_result"
      ? { from: "tool", text: textOf(block.content) }
      : { from: "user", text: textOf([block]) },
  );
}

/** Anthropic's messages, streamed. */
const api: ModelApi<Body> = {
  read(path, { system, messages, tools = [] }) {
    if (path.split("?")[0] !== "/v1/messages") return undefined;
    // A request with no tools is a side errand, such as naming the session.
    const turns = tools.length > 0 ? messages.filter(({ role }) => role === "user") : [];
    return {
      system: textOf(system),
      tools: tools.map(({ name }) => name),
      messages: turns.flatMap(({ content }) => messagesOf(content)),
    };
  },

  reply(calls) {
    const blocks = calls.map(({ id, tool, input }) => ({
      start: { type: "tool_use", id, name: tool, input: {} },
      delta: { type: "input_json_delta", partial_json: JSON.stringify(input) },
    }));
    const done = { start: { type: "text", text: "" }, delta: { type: "text_delta", text: "done" } };
    const usage = { input_tokens: 1, output_tokens: 1 };
    const id = `message_${calls[0]?.id ?? "last"}`;
    return eventStream([
      {
        type: "message_start",
        message: { id, type: "message", role: "assistant", model: "m", content: [], usage },
      },
      ...(calls.length > 0 ? blocks : [done]).flatMap(({ start, delta }, index) => [
        { type: "content_block_start", index, content_block: start },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      {
        type: "message_delta",
        delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" },
        usage,
      },
      { type: "message_stop" },
    ]);
  },
};

export const CLAUDE = installed(
  `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);

export const claude: Agent<Body> = {
  name: "claude",
  api,
  modes: {
    normal: ["--permission-mode", "manual"],
    bypass: ["--permission-mode", "bypassPermissions"],
  },
  prepare(box, modelUrl) {
    Object.assign(box.env, {
      ANTHROPIC_API_KEY: "dummy",
      ANTHROPIC_BASE_URL: modelUrl,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    });
    box.write("~/.claude.json", {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: ["dummy"] },
      projects: { [box.project]: { hasTrustDialogAccepted: true } },
    });
  },
  headless: (prompt, mode) => [CLAUDE, "-p", prompt, ...mode],
  shell: (command) => ({ tool: "Bash", input: { command } }),
  read: (file) => ({ tool: "Read", input: { file_path: file } }),
};
