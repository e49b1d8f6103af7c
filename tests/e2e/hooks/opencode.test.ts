import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Gated, succeeds } from "./gated.ts";
import { configure, OPENCODE, opencode } from "./opencode.ts";
import { testPromises } from "./promises.ts";
import { assertSurfacesHold, mcpServer, patchAdding, SCREEN } from "./surfaces.ts";

testPromises(opencode);

test("opencode: rules on MCP tools, skills and subagents hold", async (t) => {
  const gated = await Gated.start(t, opencode);
  configure(gated.box, { mcp: { "my-demo": { type: "local", command: mcpServer(gated.box) } } });
  const task = { description: "d", subagent_type: "general" };
  await assertSurfacesHold(gated, opencode, {
    mcp: (tool) => ({ tool: `my-demo_${tool}`, input: {} }),
    skill: (name) => ({ tool: "skill", input: { name } }),
    subagent: (prompt) => ({ tool: "task", input: { ...task, prompt } }),
  });
});

test("opencode: a patch is judged by its files", async (t) => {
  const gated = await Gated.start(t, opencode, ["--model", "mock/gpt-5"]);
  const files = ["open", "locked/a"];
  await gated.run(
    ...files.map((file) => ({ tool: "apply_patch", input: { patchText: patchAdding(file) } })),
  );
  assert.deepEqual(files.map(gated.box.exists, gated.box), [true, false]);
});

test("opencode: a deferred ask stays an ask", async (t) => {
  const gated = await Gated.start(t, opencode);
  gated.box.write("~/.config/askgate/config.json", { extends: "standard", sandbox: "off" });
  const [result] = await gated.run(opencode.shell("make"));
  assert.match(result ?? "", /nobody could be asked/);
});

test("opencode: its terminal UI shows the ask, even with --auto", async (t) => {
  const { box, model } = await Gated.start(t, opencode);
  const script = model.script(...["refused", "a", "b"].map((it) => opencode.shell(`mkdir ${it}`)));
  const terminal = box.terminal([OPENCODE, "--auto", "--prompt", script.prompt], SCREEN);
  await terminal.shows(/run `mkdir refused`, which changes files/);
  terminal.press("Escape");
  await terminal.shows(/run `mkdir a`, which changes files/);
  await sleep(1000);
  terminal.press("Enter");
  await terminal.shows(/Allow for this session/);
  await terminal.pressSlowly(["Down", "Enter"], 200);
  await script.done();
  assert.deepEqual(["refused", "a", "b"].map(box.exists, box), [false, true, true]);
});

test("opencode: doctor starts it, and finds a plugin that does not load", async (t) => {
  const { box } = await Gated.start(t, opencode);
  assert.doesNotMatch(await succeeds(box, "doctor", "opencode"), /not tried/);
  box.write("~/.config/opencode/opencode.json", "{ broken");
  const { code, stdout } = await box.askgate("doctor", "opencode");
  assert.equal(code, 1);
  assert.match(stdout, /A trial of OpenCode failed/);
});
