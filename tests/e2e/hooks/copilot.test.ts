import assert from "node:assert/strict";
import { test } from "node:test";
import { COPILOT, copilot } from "./copilot.ts";
import { Gated, succeeds } from "./gated.ts";
import { testPromises } from "./promises.ts";
import { assertSurfacesHold, mcpServer, patchAdding, SCREEN } from "./surfaces.ts";

testPromises(copilot);

test("copilot: rules on MCP tools, skills and subagents hold", async (t) => {
  const gated = await Gated.start(t, copilot);
  const [command, ...args] = mcpServer(gated.box);
  const server = { type: "local", command, args, tools: ["*"] };
  gated.box.write("~/.copilot/mcp-config.json", { mcpServers: { "my-demo": server } });
  const task = { description: "d", agent_type: "general-purpose", name: "child", mode: "sync" };
  await assertSurfacesHold(gated, copilot, {
    mcp: (tool) => ({ tool: `my-demo-${tool}`, input: {} }),
    skill: (skill) => ({ tool: "skill", input: { skill } }),
    subagent: (prompt) => ({ tool: "task", input: { ...task, prompt } }),
  });
});

test("copilot: a patch is judged by its files", async (t) => {
  const gated = await Gated.start(t, copilot);
  gated.box.env.COPILOT_PROVIDER_MODEL_ID = "gpt-5.4";
  const files = ["open", "locked/a"];
  await gated.run(
    ...files.map((file) => ({ tool: "apply_patch", input: { input: patchAdding(file) } })),
  );
  assert.deepEqual(files.map(gated.box.exists, gated.box), [true, false]);
});

test("copilot: an allow spares its prompt, and never lifts --deny-tool", async (t) => {
  const plain = await Gated.start(t, copilot, []);
  await plain.run(copilot.shell("touch a"));
  const denying = await Gated.start(t, copilot, ["--yolo", "--deny-tool", "shell(touch)"]);
  await denying.run(copilot.shell("touch a"));
  assert.deepEqual([plain.box.exists("a"), denying.box.exists("a")], [true, false]);
});

test("copilot: a call that comes through Claude Code's settings too is asked about once", async (t) => {
  const gated = await Gated.start(t, copilot, ["--yolo", "--trust-folder"]);
  const { box } = gated;
  box.env.PATH = `${box.root}/bin:${box.env.PATH}`;
  await succeeds(box, "install", "claude", "--project", ".");
  await succeeds(box, "install", "copilot", "--project", ".");
  const { answered } = await gated.watch("once");
  await Promise.all([gated.run(copilot.shell("mkdir asked")), answered]);
  assert.equal(box.exists("asked"), true);
  assert.equal((await succeeds(box, "log")).match(/mkdir asked/g)?.length, 1);
});

test("copilot: its own prompt asks, even in yolo mode", async (t) => {
  const { box, model } = await Gated.start(t, copilot);
  const script = model.script(copilot.shell("mkdir asked"));
  const terminal = box.terminal([COPILOT, "--yolo", "-i", script.prompt], SCREEN);
  await terminal.shows(/trust/i);
  terminal.press("Enter");
  await terminal.shows(/which changes files/);
  assert.equal(box.exists("asked"), false);
  terminal.press("Enter");
  await script.done();
  assert.equal(box.exists("asked"), true);
});
