// Keeps wholly denied tools and skills out of the model's sight. Calls to them are denied either
// way.

import type {
  BeforeAgentStartEvent,
  ContextWithSystemEvent,
  ExtensionAPI,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import type { Names } from "./protocol.ts";

/**
 * Pi restores a session's active tools on reload and resume, so what was hidden is kept in the
 * session too.
 */
const ENTRY_TYPE = "askgate-hidden-tools";

interface Hidden {
  /** The active tools as they would be without askgate. */
  offered: string[];
  hidden: string[];
}

type PromptOptions = BeforeAgentStartEvent["systemPromptOptions"];
type Messages = ContextWithSystemEvent["messages"];
export type DeniedAmong = (names: Names) => Promise<Names>;

function isSame(some: string[], others: string[]): boolean {
  return some.join("\n") === others.join("\n");
}

function lastHidden(ctx: ExtensionContext): Hidden {
  const entry = ctx.sessionManager
    .getBranch()
    .findLast((it) => it.type === "custom" && it.customType === ENTRY_TYPE);
  return entry?.type === "custom" ? (entry.data as Hidden) : { offered: [], hidden: [] };
}

/** The active tools, with the hidden ones back in their places. */
function offeredTools(active: string[], { offered, hidden }: Hidden): string[] {
  const tools = [...active];
  for (const [place, name] of offered.entries()) {
    if (hidden.includes(name) && !tools.includes(name)) tools.splice(place, 0, name);
  }
  return tools;
}

function hideSkills(options: PromptOptions, denied: string[]): void {
  options.skills = options.skills.filter(({ name }) => !denied.includes(name));
  // Another extension may have put a whole prompt, already rendered, in place of the sections.
  for (const key of ["forceSystemPrompt", "customPrompt"] as const) {
    options[key] &&= options[key].replace(
      / *<skill>\s*<name>(.*?)<\/name>.*?<\/skill>\n?/gs,
      (listing, name) => {
        return denied.includes(name) ? "" : listing;
      },
    );
  }
}

/** Changes nothing while the policy does not, so the prompt stays the same byte for byte. */
export async function hideDenied(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  deniedAmong: DeniedAmong,
  options?: PromptOptions,
): Promise<void> {
  const before = lastHidden(ctx);
  const skills = options?.skills.map(({ name }) => name) ?? [];
  const denied = await deniedAmong({ tools: offeredTools(pi.getActiveTools(), before), skills });
  const isShown = (name: string) => !denied.tools.includes(name);

  // Read again: an MCP server may have added tools meanwhile.
  const active = pi.getActiveTools();
  const offered = offeredTools(active, before);
  if (!isSame(offered.filter(isShown), active)) pi.setActiveTools(offered.filter(isShown));
  if (!isSame(denied.tools, before.hidden))
    pi.appendEntry<Hidden>(ENTRY_TYPE, { offered, hidden: denied.tools });

  if (options) {
    // An earlier extension's edit of this list overrides the active tools.
    if (!isSame(options.selectedTools, active))
      options.selectedTools = options.selectedTools.filter(isShown);
    hideSkills(options, denied.skills);
  }
}

/**
 * Pi connects MCP servers after `hideDenied` has run, so their tools can only be kept out of the
 * request itself.
 */
export async function undeclareDenied(
  messages: Messages,
  deniedAmong: DeniedAmong,
): Promise<Messages | undefined> {
  const declared = messages.flatMap(
    (message) => (message.role === "system" && message.toolsAdded) || [],
  );
  const denied = await deniedAmong({ tools: declared.map(({ name }) => name), skills: [] });
  if (denied.tools.length === 0) return undefined;
  const isShown = ({ name }: { name: string }) => !denied.tools.includes(name);
  return messages.flatMap((message, index): Messages => {
    if (message.role !== "system") return [message];
    const [toolsAdded, toolsRemoved] = [
      message.toolsAdded?.filter(isShown),
      message.toolsRemoved?.filter(isShown),
    ];
    const saysAnything =
      message.content.length > 0 || message.sections || toolsAdded?.length || toolsRemoved?.length;
    return index === 0 || saysAnything ? [{ ...message, toolsAdded, toolsRemoved }] : [];
  });
}
