// What other extensions use of the original: its service and its two request channels.

import type { EventBus } from "@earendil-works/pi-coding-agent";
import { fieldsOf, processWide, textOf } from "./agents.ts";
import { type Engine, messageOf } from "./engine.ts";
import type { Authorize } from "./links.ts";
import type { Action, Call } from "./protocol.ts";

const SERVICE = Symbol.for("@gotgenes/pi-permission-system:service");
const SESSION_SERVICES = Symbol.for("@gotgenes/pi-permission-system:session-services");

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
  getToolInputFormatter(toolName: string): InputReader | undefined;
  getToolAccessExtractor(toolName: string): InputReader | undefined;
  registerAuthorizer(name: string, authorize: Authorize): () => void;
}

// The sessions of a process share these, so that a child goes by what its parent's extensions know.
const formatters = processWide<InputReader>("formatters");
const extractors = processWide<InputReader>("extractors");

/** Adds `value` to each of `maps`, of which the first may not have its name yet. */
function register<T>(maps: Map<string, T>[], taken: string, name: string, value: T): () => void {
  if (maps[0]?.has(name)) throw new Error(taken);
  const filled = maps.filter((map) => !map.has(name));
  for (const map of filled) map.set(name, value);
  return () => {
    for (const map of filled.splice(0)) if (map.get(name) === value) map.delete(name);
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

/** The service of one session, whose links go into `links`. */
export function serviceOf(engine: Engine, links: Map<string, Authorize>): PermissionsService {
  // An extension registers its readers again in each session.
  const [ownFormatters, ownExtractors] = [new Map(), new Map()];
  return {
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
      register(
        [ownFormatters, formatters],
        `The tool "${tool}" already has an input formatter`,
        tool,
        formatter,
      ),
    registerToolAccessExtractor: (tool, extractor) =>
      register(
        [ownExtractors, extractors],
        `The tool "${tool}" already has an access extractor`,
        tool,
        extractor,
      ),
    getToolInputFormatter: (tool) => formatters.get(tool),
    getToolAccessExtractor: (tool) => extractors.get(tool),
    registerAuthorizer: (name, authorize) =>
      register([links], `An authorizer "${name}" is already registered`, name, authorize),
  };
}

/**
 * Publishes `service` under its session's id, and in the older slot if the session `isTop` and no
 * other has that. Returns what takes it down.
 */
export function publishService(
  service: PermissionsService,
  id: string,
  isTop: boolean,
): () => void {
  const slots = globalThis as {
    [SERVICE]?: PermissionsService;
    [SESSION_SERVICES]?: Map<string, PermissionsService>;
  };
  slots[SESSION_SERVICES] ??= new Map();
  const services = slots[SESSION_SERVICES].set(id, service);
  if (isTop) slots[SERVICE] ??= service;
  return () => {
    if (services.get(id) === service) services.delete(id);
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
