import { type Body, chatApi } from "../support/chat-api.ts";
import { installed } from "../support/sandbox.ts";
import type { Agent } from "./gated.ts";

export const QWEN = [process.execPath, installed("@qwen-code/qwen-code/cli-entry.js")];

export const qwen: Agent<Body> = {
  name: "qwen",
  api: chatApi,
  // Headless in its normal mode, it has no shell unless it is told that it may use one.
  modes: {
    normal: ["--approval-mode", "default", "--allowed-tools", "run_shell_command,edit,write_file"],
    bypass: ["--yolo"],
  },
  prepare(box, modelUrl) {
    const model = { OPENAI_API_KEY: "dummy", OPENAI_MODEL: "m", OPENAI_BASE_URL: `${modelUrl}/v1` };
    Object.assign(box.env, model);
    box.write("~/.qwen/settings.json", {
      security: { auth: { selectedType: "openai" } },
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      memory: { enableManagedAutoMemory: false },
    });
  },
  headless: (prompt, mode) => [...QWEN, ...mode, "-p", prompt],
  shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  read: (file) => ({ tool: "read_file", input: { file_path: file } }),
};
