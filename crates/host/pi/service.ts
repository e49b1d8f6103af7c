// What other extensions use of the original: its service and its two request channels.

import type { EventBus } from "@earendil-works/pi-coding-agent";
import { fieldsOf, processWide, textOf } from "./agents.ts";
import { type Engine, messageOf } from "./engine.ts";
import type { Action, Call } from "./protocol.ts";

const SERVICE = Symbol.for("@gotgenes/pi-permission-system:service");

type InputReader = (input: Record<string, unknown>) => string | undefined;

export interface CheckResult {
  toolName: string;
  state: Action;
  source: string;
  origin: string;
  matchedPattern?: string;
  reason?: string;
  command?: string;
  target?: string;
}

export interface PermissionsService {
  checkPermission(surface: string, value?: string, agentName?: string): CheckResult;
  getToolPermission(toolName: string, agentName?: string): Action;
  registerToolInputFormatter(toolName: string, formatter: InputReader): () => void;
  registerToolAccessExtractor(toolName: string, extractor: InputReader): () => void;
}

// In-process children have no service of their own, so they go by what was registered with their
// parent's.
const formatters = processWide<InputReader>("formatters");
const extractors = processWide<InputReader>("extractors");

function register(
  readers: Map<string, InputReader>,
  kind: string,
  tool: string,
  reader: InputReader,
): () => void {
  if (readers.has(tool)) throw new Error(`The tool "${tool}" already has ${kind}`);
  const registered: InputReader = (input) => reader(input);
  readers.set(tool, registered);
  return () => {
    if (readers.get(tool) === registered) readers.delete(tool);
  };
}

/**
 * What other extensions say of a call. An extractor that throws blocks it, since a path would go
 * unjudged.
 */
export function readInput(tool: string, input: object): Pick<Call, "path" | "preview"> {
  const path = extractors.get(tool)?.(fieldsOf(input)) || undefined;
  try {
    return { path, preview: textOf(formatters.get(tool)?.(fieldsOf(input))) };
  } catch {
    return { path };
  }
}

function check(engine: Engine, surface: string, value?: string, agent?: string): CheckResult {
  const found = engine.requestSync("checkSurface", { surface, value, agent });
  return {
    toolName: surface,
    state: found.action,
    source: found.source,
    origin: found.origin ?? "builtin",
    ...(found.matchedPattern !== null && { matchedPattern: found.matchedPattern }),
    ...(found.ruleReason !== null && { reason: found.ruleReason }),
    ...(surface === "bash" && { command: found.value }),
    ...(surface === "mcp" && { target: found.value }),
  };
}

/** Publishes the service unless another session has, and returns what takes it down. */
export function publishService(engine: Engine): () => void {
  const slots = globalThis as Record<symbol, PermissionsService | undefined>;
  const service: PermissionsService = {
    checkPermission(surface, value, agentName) {
      try {
        return check(engine, surface, value, agentName);
      } catch (error) {
        const reason = `askgate cannot answer: ${messageOf(error)}`;
        return { toolName: surface, state: "deny", source: "default", origin: "builtin", reason };
      }
    },
    getToolPermission(tool, agent) {
      try {
        return engine.requestSync("toolPermission", { tool, agent }).action;
      } catch {
        return "deny";
      }
    },
    registerToolInputFormatter: (tool, formatter) =>
      register(formatters, "an input formatter", tool, formatter),
    registerToolAccessExtractor: (tool, extractor) =>
      register(extractors, "an access extractor", tool, extractor),
  };
  slots[SERVICE] ??= service;
  return () => {
    if (slots[SERVICE] !== service) return;
    delete slots[SERVICE];
    formatters.clear();
    extractors.clear();
  };
}

function serve(
  events: EventBus,
  channel: string,
  answer: (request: Record<string, unknown>) => Promise<object>,
): void {
  events.on(channel, async (data) => {
    const request = fieldsOf(data);
    if (!textOf(request.requestId)) return;
    const reply = await answer(request).then(
      (data) => ({ success: true, data }),
      (error) => ({ success: false, error: messageOf(error) }),
    );
    events.emit(`${channel}:reply:${request.requestId}`, { ...reply, protocolVersion: 1 });
  });
}

function required(request: Record<string, unknown>, field: string): string {
  const text = textOf(request[field]);
  if (!text) throw new Error(`${field} is required`);
  return text;
}

export function serveRequests(events: EventBus, engine: Engine, hasUI: boolean): void {
  serve(events, "permissions:rpc:check", async (request) => {
    const value = typeof request.value === "string" ? request.value : undefined;
    const query = {
      surface: required(request, "surface"),
      value,
      agent: textOf(request.agentName),
    };
    const { action, matchedPattern, origin } = await engine.request("checkSurface", query);
    return { result: action, matchedPattern, origin };
  });
  serve(events, "permissions:rpc:prompt", async (request) => {
    if (!hasUI) throw new Error("no_ui");
    const { action, denialReason } = await engine.request("ask", {
      message: required(request, "message"),
      surface: textOf(request.surface),
      value: textOf(request.value),
      agent: textOf(request.agentName),
    });
    if (action === "allow") return { approved: true, state: "approved" };
    return {
      approved: false,
      ...(denialReason ? { state: "denied_with_reason", denialReason } : { state: "denied" }),
    };
  });
}
