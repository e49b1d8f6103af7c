import { eventStream, type ModelApi, type Request } from "../support/model.ts";
import { installed } from "../support/sandbox.ts";
import type { Agent } from "./gated.ts";

interface Content {
  role?: string;
  parts: { text?: string; functionResponse?: { response: object } }[];
}

interface Body {
  systemInstruction?: Content;
  contents: Content[];
  tools?: { functionDeclarations?: { name: string }[] }[];
}

/** Google's generateContent, streamed or whole. */
const api: ModelApi<Body> = {
  read(path, { systemInstruction, contents, tools = [] }) {
    if (!/generateContent/i.test(path)) return undefined;
    const names = tools.flatMap(({ functionDeclarations = [] }) =>
      functionDeclarations.map(({ name }) => name),
    );
    // A request with no tools is a side errand, such as choosing a model.
    const parts = contents
      .filter(({ role }) => role === "user" && names.length > 0)
      .flatMap(({ parts }) => parts);
    const messages = parts.map(({ text = "", functionResponse }): Request["messages"][number] =>
      functionResponse
        ? { from: "tool", text: JSON.stringify(functionResponse.response) }
        : { from: "user", text },
    );
    return {
      system: systemInstruction?.parts.map(({ text }) => text).join("\n") ?? "",
      tools: names,
      messages,
    };
  },

  reply(calls, path) {
    const parts = calls.map(({ tool, input }) => ({ functionCall: { name: tool, args: input } }));
    const response = {
      candidates: [
        {
          content: { role: "model", parts: calls.length > 0 ? parts : [{ text: "done" }] },
          finishReason: "STOP",
        },
      ],
      usageMetadata: { promptTokenCount: 1, totalTokenCount: 2 },
    };
    return path.includes("alt=sse")
      ? eventStream([response])
      : { contentType: "application/json", body: JSON.stringify(response) };
  },
};

export const GEMINI = [
  process.execPath,
  installed("@google/gemini-cli/bundle/gemini.js"),
  "-m",
  "gemini-2.5-pro",
];

export const gemini: Agent<Body> = {
  name: "gemini",
  api,
  // Headless in its normal mode, Gemini has no shell unless it is told that it may use one.
  modes: { normal: ["--allowed-tools", "run_shell_command"], bypass: ["--approval-mode", "yolo"] },
  prepare(box, modelUrl) {
    Object.assign(box.env, { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: modelUrl });
    box.write("~/.gemini/trustedFolders.json", { [box.project]: "TRUST_FOLDER" });
    box.write("~/.gemini/settings.json", {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    });
  },
  headless: (prompt, mode) => [...GEMINI, ...mode, "-p", prompt],
  shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  read: (file) => ({ tool: "read_file", input: { file_path: file } }),
};
