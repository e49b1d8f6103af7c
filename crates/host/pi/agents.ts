// Who is running: conventions that Pi's agent and subagent extensions share.

import type { EventBus, ExtensionContext } from "@earendil-works/pi-coding-agent";

export function textOf(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim()) || undefined;
}

export function fieldsOf(value: unknown): Record<string, unknown> {
  return Object(value ?? {});
}

/**
 * Each session in a process has its own bus and its own copy of this module, so they meet on
 * `globalThis`.
 */
export function processWide<V>(name: string): Map<string, V> {
  const slots = globalThis as Record<symbol, Map<string, V> | undefined>;
  const key = Symbol.for(`askgate:${name}`);
  slots[key] ??= new Map();
  return slots[key];
}

/** The parent of each in-process child. */
const parents = processWide<string | undefined>("parents");

export function trackChildren(events: EventBus): void {
  events.on("subagents:child:session-created", (event) => {
    const { sessionId, parentSessionId } = fieldsOf(event);
    if (typeof sessionId === "string") parents.set(sessionId, textOf(parentSessionId));
  });
  events.on("subagents:child:disposed", (event) =>
    parents.delete(String(fieldsOf(event).sessionId)),
  );
}

export function isInProcessChild(ctx: ExtensionContext): boolean {
  return parents.has(ctx.sessionManager.getSessionId());
}

export function parentSessionOf(ctx: ExtensionContext): string | undefined {
  const { PI_AGENT_ROUTER_PARENT_SESSION_ID: router, PI_SUBAGENT_PARENT_SESSION: spawner } =
    process.env;
  return parents.get(ctx.sessionManager.getSessionId()) ?? textOf(router) ?? textOf(spawner);
}

/**
 * A project's AGENTS.md is part of the prompt too, and must not pick the agent whose rules apply.
 */
function taggedAgent(systemPrompt: string): string | undefined {
  const own = systemPrompt.replace(/<project_context>.*<\/project_context>/s, "");
  return textOf(own.match(/<active_agent\s+name=["']([^"']+)["']/i)?.[1]);
}

export class ActiveAgent {
  /**
   * A tag that an extension adds to a run's prompt is gone between runs, when a skill may be typed.
   */
  #ofLastRun: string | undefined;

  startRun(systemPrompt: string): void {
    this.#ofLastRun = taggedAgent(systemPrompt);
  }

  name(ctx: ExtensionContext): string | undefined {
    const entries = ctx.sessionManager.getEntries();
    const entry = entries.findLast(
      (entry) => entry.type === "custom" && entry.customType === "active_agent",
    );
    return (
      textOf(fieldsOf(fieldsOf(entry).data).name) ??
      taggedAgent(ctx.getSystemPrompt()) ??
      this.#ofLastRun
    );
  }
}
