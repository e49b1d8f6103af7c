import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNoLeak, layOutLeaks } from "../support/leaks.ts";
import type { Call } from "../support/model.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { type Agent, Gated } from "./gated.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import { qwen } from "./qwen.ts";

function testMasking<Body>(agent: Agent<Body>, search: Call, options: string[] = []): void {
  test(`${agent.name}: no secret reaches the model in a tool's output`, async (t) => {
    const gated = await Gated.start(t, agent, [...agent.modes.bypass, ...options]);
    const lines = await layOutLeaks(gated.box);
    const calls = [...lines.map(agent.shell), search, agent.read(gated.box.path("notes.txt"))];
    await assertNoLeak(gated.run.bind(gated), calls);
  });
}

testMasking(claude, { tool: "Grep", input: { pattern: "found", output_mode: "content" } }, [
  "--tools",
  "Bash,Grep,Read",
]);
testMasking(codex, codex.shell("rg found"));
testMasking(gemini, { tool: "grep_search", input: { pattern: "found" } });
testMasking(copilot, { tool: "grep", input: { pattern: "found", output_mode: "content" } });
testMasking(opencode, { tool: "grep", input: { pattern: "found" } });

test("qwen: no secret reaches the model in a tool's output, and a diff is denied", async (t) => {
  const gated = await Gated.start(t, qwen);
  await layOutLeaks(gated.box);
  await assertNoLeak(gated.run.bind(gated), [
    qwen.shell("sh show.sh"),
    qwen.shell("sh test.sh"),
    { tool: "grep_search", input: { pattern: "found" } },
    qwen.read(gated.box.path("notes.txt")),
  ]);
  for (const result of await gated.run(qwen.shell("git diff"), qwen.shell("git log -p"))) {
    assert.match(result, /denied/);
    assert.doesNotMatch(result, /marker/);
  }
});
