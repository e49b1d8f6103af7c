// askgate in Pi. This extension carries calls to `askgate serve` and asks to the screen; the engine
// decides.

import { basename, dirname } from "node:path";
import type {
  ExtensionAPI,
  ExtensionContext,
  ToolCallEvent,
  ToolResultEvent,
} from "@earendil-works/pi-coding-agent";
import { ActiveAgent, isInProcessChild, parentSessionOf, trackChildren } from "./agents.ts";
import { AUTO_APPROVE, EVERYTHING } from "./approving.ts";
import { messageOf } from "./engine.ts";
import { type DeniedAmong, hideDenied, undeclareDenied } from "./hiding.ts";
import { filterOutput, withheld } from "./output.ts";
import type { Call } from "./protocol.ts";
import { publishService, readInput, serveRequests } from "./service.ts";
import { Session, tell } from "./session.ts";

const SUBCOMMANDS = ["show", "path", "reset", "grants", "revoke", "trust", "undo", "help"];
const GATE_ERROR = {
  result: "deny",
  resolution: "gate_error",
  origin: null,
  matchedPattern: null,
  agentName: null,
  forwarding: null,
};

function loadedSkills(pi: ExtensionAPI): Call["skills"] {
  return pi
    .getCommands()
    .filter(({ source }) => source === "skill")
    .map(({ name, sourceInfo: { path } }) => ({
      name: name.slice("skill:".length),
      path: basename(path) === "SKILL.md" ? dirname(path) : path,
    }));
}

/** Another extension's `bash` may run its command elsewhere, as over SSH, where askgate is not. */
function confinementOf(pi: ExtensionAPI, { toolName, input }: ToolCallEvent): Partial<Call> {
  if (toolName !== "bash") return {};
  const tool = pi.getAllTools().find(({ name }) => name === toolName);
  const seconds = "timeout" in input ? input.timeout : undefined;
  return {
    canConfine: tool?.sourceInfo.source === "builtin",
    timeoutMs: typeof seconds === "number" ? Math.round(seconds * 1000) : undefined,
  };
}

/** With no engine nothing is hidden or brought back, and each call says why it is blocked. */
function leaveAsItIs(): undefined {}

export default function askgate(pi: ExtensionAPI): void {
  const agent = new ActiveAgent();
  let session: Session | undefined;
  /** What was saved for each call that is running. */
  const snapshots = new Map<string, string>();
  let hasRun = false;
  let unpublish: (() => void) | undefined;

  // A program that embeds Pi may send no session_start, and its calls are gated all the same.
  function sessionOf(ctx: ExtensionContext): Session {
    session ??= new Session(ctx, pi.events, parentSessionOf(ctx));
    return session;
  }

  function callOf(
    { toolName: tool, input, toolCallId }: ToolCallEvent | ToolResultEvent,
    ctx: ExtensionContext,
  ): Call {
    return {
      tool,
      input,
      toolCallId,
      agent: agent.name(ctx),
      skills: loadedSkills(pi),
      ...readInput(tool, input),
    };
  }

  function deniedFor(ctx: ExtensionContext): DeniedAmong {
    return (names) => sessionOf(ctx).engine.request("hidden", { ...names, agent: agent.name(ctx) });
  }

  trackChildren(pi.events);

  function announce(ctx: ExtensionContext): void {
    const started = sessionOf(ctx);
    const sessionId = ctx.sessionManager.getSessionId();
    if (!unpublish) {
      unpublish = publishService(started.service, sessionId, !isInProcessChild(ctx));
      serveRequests(pi.events, started.engine, ctx.hasUI);
    }
    pi.events.emit("permissions:ready", {
      sessionId,
      adjudicatesLocally: started.adjudicatesLocally,
    });
  }

  pi.registerFlag(AUTO_APPROVE, {
    type: "boolean",
    description: "Approve each ask that does not need a person",
  });

  pi.on("session_start", async (_event, ctx) => {
    if (pi.getFlag(AUTO_APPROVE) === true) await sessionOf(ctx).approveAutomatically(EVERYTHING);
    sessionOf(ctx).start();
    announce(ctx);
  });

  pi.on("session_shutdown", async () => {
    unpublish?.();
    await session?.end();
  });

  pi.on("before_agent_start", (event, ctx) => {
    // An extension that only listens from its own session_start has missed the first.
    if (!hasRun) announce(ctx);
    hasRun = true;
    agent.startRun(event.systemPrompt);
    return hideDenied(pi, ctx, deniedFor(ctx), event.systemPromptOptions).catch(leaveAsItIs);
  });

  pi.on("turn_end", (_event, ctx) => hideDenied(pi, ctx, deniedFor(ctx)).catch(leaveAsItIs));

  pi.on("context_with_system", async ({ messages }, ctx) => {
    return { messages: await undeclareDenied(messages, deniedFor(ctx)).catch(leaveAsItIs) };
  });

  pi.on("tool_call", async (event, ctx) => {
    try {
      const { action, reason, command, snapshot } = await sessionOf(ctx).engine.request(
        "authorize",
        { ...callOf(event, ctx), ...confinementOf(pi, event) },
        ctx.signal,
      );
      if (action !== "allow") return { block: true, reason };
      if (snapshot !== undefined) snapshots.set(event.toolCallId, snapshot);
      if (command !== undefined) Object.assign(event.input, { command });
      return undefined;
    } catch (error) {
      const { toolName, toolCallId: requestId } = event;
      if (!ctx.signal?.aborted)
        pi.events.emit("permissions:decision", {
          ...GATE_ERROR,
          requestId,
          surface: toolName,
          value: toolName,
        });
      return { block: true, reason: `askgate blocked this call: ${messageOf(error)}` };
    }
  });

  // Pi lets the next two events through when their handler throws.

  pi.on("input", async ({ text }, ctx) => {
    const name = text.match(/^\/skill:([^ ]+)/)?.[1];
    if (name === undefined) return undefined;
    let why: string;
    try {
      const skill = { name, agent: agent.name(ctx) };
      const { action, reason } = await sessionOf(ctx).engine.request(
        "authorizeSkill",
        skill,
        ctx.signal,
      );
      if (action === "allow") return undefined;
      why = reason;
    } catch (error) {
      why = messageOf(error);
    }
    try {
      tell(ctx, `askgate did not load the skill: ${why}`, "warning");
    } catch {
      // The session has ended, and there is nobody to tell.
    }
    return { action: "handled" };
  });

  pi.on("tool_result", async (event, ctx) => {
    const snapshot = snapshots.get(event.toolCallId);
    snapshots.delete(event.toolCallId);
    try {
      if (snapshot !== undefined) await sessionOf(ctx).engine.request("ended", { snapshot });
      return await filterOutput(sessionOf(ctx).engine, callOf(event, ctx), event);
    } catch (error) {
      return withheld(error);
    }
  });

  // The second is the name that pi-permission-system's users know.
  for (const command of ["askgate", "permission-system"]) {
    pi.registerCommand(command, {
      description: "askgate's settings, rules and grants",
      getArgumentCompletions: (typed) =>
        SUBCOMMANDS.filter((name) => name.startsWith(typed) && name !== typed).map((value) => ({
          value,
          label: value,
        })),
      async handler(line, ctx) {
        const { runCommand } = await import("./command.ts");
        await runCommand(line, sessionOf(ctx), ctx, agent.name(ctx));
      },
    });
    pi.registerCommand(`${command}:${AUTO_APPROVE}`, {
      description: "Approve this session's asks without a prompt",
      async handler(line, ctx) {
        const { switchApproval } = await import("./command.ts");
        await switchApproval(line, sessionOf(ctx), ctx);
      },
    });
  }
}
