import path from "node:path";
import { type Body, chatApi } from "../support/chat-api.ts";
import { installed, setting } from "../support/sandbox.ts";
import type { Agent } from "./gated.ts";

export const COPILOT = installed(`@github/copilot-${process.platform}-${process.arch}/copilot`);

export const copilot: Agent<Body> = {
  name: "copilot",
  api: chatApi,
  // Headless in its normal mode, it refuses whatever it would prompt for.
  modes: { normal: ["--allow-tool", "shell"], bypass: ["--yolo"] },
  prepare(box, modelUrl) {
    Object.assign(box.env, {
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_MODEL: "m",
      COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
      // It unpacks itself there, which takes seconds.
      XDG_CACHE_HOME: path.join(setting("TMPDIR"), "cache"),
    });
  },
  headless: (prompt, mode) => [COPILOT, "-p", prompt, ...mode],
  shell: (command) => ({ tool: "bash", input: { command, description: "d" } }),
  read: (file) => ({ tool: "view", input: { path: file } }),
};
