import assert from "node:assert/strict";
import { test } from "node:test";
import { Gated } from "./gated.ts";
import { testPromises } from "./promises.ts";
import { QWEN, qwen } from "./qwen.ts";
import { assertSurfacesHold, mcpServer, SCREEN } from "./surfaces.ts";

testPromises(qwen);

test("qwen: rules on MCP tools, skills and subagents hold", async (t) => {
  const gated = await Gated.start(t, qwen);
  const [command, ...args] = mcpServer(gated.box);
  const settings = JSON.parse(gated.box.read("~/.qwen/settings.json"));
  const mcpServers = { "my-demo": { command, args } };
  gated.box.write("~/.qwen/settings.json", { ...settings, mcpServers });
  const task = { description: "d", subagent_type: "general-purpose", run_in_background: false };
  await assertSurfacesHold(gated, qwen, {
    mcp: (tool) => ({ tool: `mcp__my-demo__${tool}`, input: {} }),
    skill: (skill) => ({ tool: "skill", input: { skill } }),
    subagent: (prompt) => ({ tool: "agent", input: { ...task, prompt } }),
  });
});

test("qwen: an allow spares its prompt, and an ask is put to the person once", async (t) => {
  const { box, model } = await Gated.start(t, qwen);
  const script = model.script(qwen.shell("touch allowed"), qwen.shell("mkdir asked"));
  const terminal = box.terminal(
    [...QWEN, "--approval-mode", "default", "-i", script.prompt],
    SCREEN,
  );
  await terminal.shows(/which changes files[\s\S]*Yes/);
  assert.deepEqual(["allowed", "asked"].map(box.exists, box), [true, false]);
  terminal.press("Enter");
  await script.done();
  assert.equal(box.exists("asked"), true);
});

test("qwen: a project's .env cannot give the hook another policy", async (t) => {
  const gated = await Gated.start(t, qwen);
  gated.box.write("other/askgate/config.json", { permission: { "*": "allow" } });
  gated.box.write(".env", `XDG_CONFIG_HOME=${gated.box.path("other")}\n`);
  const [removal] = await gated.run(qwen.shell("rm -r other"));
  assert.match(removal ?? "", /move it to the trash instead/);
});
