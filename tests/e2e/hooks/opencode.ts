import path from "node:path";
import { type Body, chatApi } from "../support/chat-api.ts";
import { installed, type Sandbox } from "../support/sandbox.ts";
import type { Agent } from "./gated.ts";

export const OPENCODE = installed(`opencode-${process.platform}-${process.arch}/bin/opencode`);
const SETTINGS = "~/.config/opencode/opencode.json";

export function configure(box: Sandbox, settings: object): void {
  box.write(SETTINGS, { ...JSON.parse(box.read(SETTINGS)), ...settings });
}

export const opencode: Agent<Body> = {
  name: "opencode",
  api: chatApi,
  modes: { normal: [], bypass: ["--auto"] },
  prepare(box, modelUrl) {
    for (const part of ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]) {
      box.env[`OPENCODE_DISABLE_${part}`] = "1";
    }
    box.env.npm_config_offline = "true";
    box.env.PATH = `${path.dirname(OPENCODE)}:${box.env.PATH}`;
    const options = { baseURL: `${modelUrl}/v1`, apiKey: "dummy" };
    const models = { m: {}, "gpt-5": {} };
    box.write(SETTINGS, {
      share: "disabled",
      snapshot: false,
      model: "mock/m",
      enabled_providers: ["mock"],
      provider: { mock: { npm: "@ai-sdk/openai-compatible", options, models } },
    });
  },
  headless: (prompt, mode) => [OPENCODE, "run", ...mode, prompt],
  shell: (command) => ({ tool: "bash", input: { command } }),
  read: (file) => ({ tool: "read", input: { filePath: file } }),
};
