// Rules on patches, MCP tools, skills and subagents, which every agent must keep.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import type { Call } from "../support/model.ts";
import type { Sandbox } from "../support/sandbox.ts";
import type { Agent, Gated } from "./gated.ts";
import { succeeds } from "./gated.ts";

export const SCREEN = { columns: 140, rows: 50 };

export const patchAdding = (file: string) =>
  `*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch`;

export function mcpServer(box: Sandbox): [string, string, string] {
  const script = fileURLToPath(new URL("../support/mcp-server.ts", import.meta.url));
  return [process.execPath, script, box.project];
}

export interface Surfaces {
  /** A call of a tool of the server `my-demo`. */
  mcp(tool: string): Call;
  skill(name: string): Call;
  subagent(prompt: string): Call;
}

export async function assertSurfacesHold<Body>(
  gated: Gated<Body>,
  agent: Agent<Body>,
  { mcp, skill, subagent }: Surfaces,
): Promise<void> {
  const { box, model } = gated;
  await succeeds(box, "deny", "mcp", "my-demo:drop-table");
  box.write(".agents/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: d\n---\nShip it.\n");
  box.write("keep", "");
  const child = model.script(agent.shell("rm keep"), agent.shell("mkdir granted"));
  const { answered } = await gated.watch("session");
  const [results] = await Promise.all([
    gated.run(
      ...[mcp("get-file"), mcp("drop-table"), skill("deploy"), agent.shell("mkdir first")],
      subagent(child.prompt),
    ),
    answered,
  ]);
  assert.match(results[1] ?? "", /denied by the mcp rule/);
  assert.match(results[2] ?? "", /denied by the skill rule/);
  assert.match(child.results[0] ?? "", /move it to the trash instead/);
  const files = ["get-file", "drop-table", "keep", "granted"];
  assert.deepEqual(files.map(box.exists, box), [true, false, true, true], results.join("\n"));
}
