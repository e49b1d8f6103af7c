// The links that other extensions register, and what they are told of an ask.

import { fieldsOf, textOf } from "./agents.ts";
import type { LinkAnswer, Prompt } from "./protocol.ts";
import type { PermissionsService } from "./service.ts";

export type Details = ReturnType<typeof detailsOf>;
export type Query = Pick<PermissionsService, "checkPermission" | "getToolPermission">;

export interface Log {
  review(event: string, details?: object): void;
  debug(event: string, details?: object): void;
}

export type Authorize = (details: Details, query: Query, log: Log) => Promise<unknown> | unknown;

function kindOf({ forwarding, source, surface, facts }: Prompt): string {
  if (forwarding) return "forwarded";
  if (source === "skill_read") return source;
  if (surface === "external_directory" && facts.command !== null) return "bash_external_directory";
  return ["bash", "mcp", "path", "external_directory", "skill"].includes(surface)
    ? surface
    : "tool";
}

/** The first command that asks stands for a line of several. */
function shownValue({ surface, value, facts }: Prompt): string {
  return (surface === "bash" && facts.units[0]) || value;
}

/** The `request` of a link's details, and of `permissions:ui_prompt`. */
export function requestOf(prompt: Prompt) {
  const { agentName, forwarding, surface, tool, matchedPattern, facts } = prompt;
  const others = facts.units.slice(1).map((command) => ({ command, matchedPattern: null }));
  return {
    requester: {
      agentName,
      forwarded: forwarding !== null,
      sessionId: forwarding?.requesterSessionId ?? null,
    },
    surface,
    toolName: tool,
    invokedToolName: null,
    value: shownValue(prompt),
    matchedPattern,
    matchedSpelling: null,
    commandContext: null,
    executedUnit: null,
    decidingPath: isOnPath(prompt) ? prompt.value : null,
    ...(others.length > 0 && { otherAskingUnits: others }),
  };
}

function isOnPath({ surface }: Prompt): boolean {
  return surface === "path" || surface === "external_directory";
}

function detailsOf(prompt: Prompt) {
  const { requestId, source, agentName, surface, forwarding, facts } = prompt;
  const value = shownValue(prompt);
  const command = facts.units[0] ?? facts.command ?? undefined;
  const evidence = [
    ...(facts.command !== null && facts.command !== value ? [["full command", facts.command]] : []),
    ...(facts.preview !== null ? [["input", facts.preview]] : []),
    ...prompt.asks.map((ask) => ["needs approval", ask]),
  ].map(([label = "", text = ""]) => ({ label, text, detail: null }));
  return {
    requestId,
    source,
    agentName,
    payload: { kind: kindOf(prompt), request: requestOf(prompt), evidence, annotations: [] },
    toolCallId: prompt.toolCallId ?? undefined,
    toolName: prompt.tool,
    skillName: facts.skillName ?? undefined,
    path: facts.path ?? undefined,
    command,
    target: facts.target ?? undefined,
    toolInputPreview: facts.preview ?? undefined,
    surface,
    value,
    forwarding: forwarding ?? undefined,
    accessIntent: {
      surface,
      matchValues: [value],
      boundaryValue: isOnPath(prompt) ? value : null,
      ...(facts.units.length > 0 && { askingUnits: facts.units.map((command) => ({ command })) }),
    },
  };
}

/** Whatever else a link returns or throws, the engine takes for a defer. */
export async function consult(
  link: Authorize,
  prompt: Prompt,
  query: Query,
  log: Log,
): Promise<LinkAnswer> {
  const { kind, reason, units } = fieldsOf(await link(detailsOf(prompt), query, log));
  return {
    kind: textOf(kind),
    reason: textOf(reason),
    units: Array.isArray(units) ? units.map(String) : undefined,
  };
}
