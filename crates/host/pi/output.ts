// Keeps secrets out of what a tool has printed.

import type { ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { type Engine, messageOf } from "./engine.ts";
import type { Call, Printed } from "./protocol.ts";

/** What takes the place of the result in `event`, if it has anything to hide. */
export async function filterOutput(
  engine: Engine,
  call: Call,
  event: ToolResultEvent,
): Promise<ToolResultEventResult | undefined> {
  const { content, details, structuredContent } = event;
  const texts = content.flatMap((part) => (part.type === "text" ? part.text : []));
  let filtered: Printed | undefined;
  if (event.toolName === "grep" && !event.isError) {
    const { output } = await engine.request("filterGrep", { ...call, output: texts.join("\n") });
    // The details hold a copy of a long output.
    if (output !== null) filtered = { texts: [output], details: {} };
  }
  const printed = filtered ?? { texts, details, structuredContent };
  const { output } = await engine.request("mask", { output: printed, agent: call.agent });
  const shown = output ?? filtered;
  if (!shown) return undefined;
  return {
    content: content.map((part) =>
      part.type === "text" ? { ...part, text: shown.texts.shift() ?? "" } : part,
    ),
    details: shown.details,
    structuredContent: shown.structuredContent as ToolResultEventResult["structuredContent"],
  };
}

export function withheld(error: unknown): ToolResultEventResult {
  const text = `The tool has run, and askgate withheld these results: ${messageOf(error)}`;
  return { content: [{ type: "text", text }], details: {}, isError: true };
}
