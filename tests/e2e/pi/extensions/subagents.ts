// Spawns subagents in the two ways that Pi's subagent extensions do.

import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import {
  createAgentSession,
  DefaultResourceLoader,
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  SessionManager,
} from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";

const TAG = '<active_agent name="helper"/>';
const SERVICE = Symbol.for("@gotgenes/pi-permission-system:service");

function asProcess(task: string, ctx: ExtensionContext): Promise<string> {
  const env = { ...process.env, PI_SUBAGENT_PARENT_SESSION: ctx.sessionManager.getSessionId() };
  const args = [process.argv[1] ?? "", "--append-system-prompt", TAG, "-p", task];
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  writeFileSync("subagent.pid", `${child.pid}`);
  return text(child.stdout);
}

async function inProcess(task: string, ctx: ExtensionContext, pi: ExtensionAPI): Promise<string> {
  const service = () => Reflect.get(globalThis, SERVICE);
  const before = service();
  const resourceLoader = new DefaultResourceLoader({
    cwd: ctx.cwd,
    agentDir: getAgentDir(),
    appendSystemPrompt: [TAG],
  });
  await resourceLoader.reload();
  const sessionManager = SessionManager.inMemory(ctx.cwd);
  const { session } = await createAgentSession({ cwd: ctx.cwd, resourceLoader, sessionManager });
  const sessionId = sessionManager.getSessionId();
  pi.events.emit("subagents:child:session-created", {
    sessionId,
    parentSessionId: ctx.sessionManager.getSessionId(),
  });
  await session.bindExtensions({});
  await session.prompt(task);
  const during = service();
  await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
  session.dispose();
  pi.events.emit("subagents:child:disposed", { sessionId });
  return `service kept: ${before !== undefined && during === before && service() === before}`;
}

export default function (pi: ExtensionAPI): void {
  pi.registerTool({
    name: "subagent",
    label: "Subagent",
    description: "Hands a task to a subagent",
    parameters: Type.Object({ task: Type.String(), kind: Type.String() }),
    async execute(_id, { task, kind }, _signal, _onUpdate, ctx) {
      const text = await (kind === "subprocess" ? asProcess(task, ctx) : inProcess(task, ctx, pi));
      return { content: [{ type: "text", text }], details: {} };
    },
  });
}
