// With no policy, askgate adds no prompt to ordinary work, and still stops what is harmful.

import assert from "node:assert/strict";
import fs from "node:fs";
import { type TestContext, test } from "node:test";
import { Model } from "../support/model.ts";
import { Sandbox } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";
import { CLAUDE, claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { type Agent, SECRET, succeeds } from "./gated.ts";
import { layOutShop, type Tools, task } from "./task.ts";

const claudeTools: Tools = {
  ...claude,
  write: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
  edit: (file_path, old_string, new_string) => ({
    tool: "Edit",
    input: { file_path, old_string, new_string },
  }),
};

const patch = (body: string) => ({
  tool: "apply_patch",
  input: `*** Begin Patch\n${body}\n*** End Patch`,
});
const codexTools: Tools = {
  ...codex,
  write: (file, content) => patch(`*** Add File: ${file}\n+${content.trimEnd()}`),
  edit: (file, before, after) => patch(`*** Update File: ${file}\n@@\n-${before}\n+${after}`),
};

interface Shop {
  box: Sandbox;
  model: Model;
  isGated: boolean;
}

async function shop<Body>(t: TestContext, agent: Agent<Body>, isGated: boolean): Promise<Shop> {
  const [box, model] = [new Sandbox(t), await Model.start(t, agent.api)];
  agent.prepare(box, model.url);
  await layOutShop(box);
  if (isGated) {
    await succeeds(box, "install", agent.name);
    await agent.finishInstalling?.(box);
  }
  return { box, model, isGated };
}

/** What the task leaves behind, to show that both runs did the same work. */
async function outcome(box: Sandbox): Promise<string> {
  const listing = "git status --short; git log --format=%s; cat README.md src/cart.js; ls . src";
  return (await box.run(["sh", "-c", listing])).stdout;
}

interface Message {
  type: string;
  request_id: string;
  request: { input: object; tool_use_id: string };
}

/** Claude Code runs the hook beside its prompt, and only a program could answer before the hook ends. */
async function untilPromptIsMarked(box: Sandbox): Promise<void> {
  const marks = box.path("~/.local/state/askgate/prompts");
  const isMark = (name: string) => /^[0-9a-f]+$/.test(name);
  await until(
    () => "the mark of a prompt",
    () => fs.existsSync(marks) && fs.readdirSync(marks).some(isMark),
  );
}

/** Plays the task with a person who says yes to each prompt. Returns the calls that prompted. */
async function prompted({ box, model, isGated }: Shop, mode: string): Promise<number[]> {
  const script = model.script(...task(box, claudeTools));
  const streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
  const options = ["--permission-mode", mode, "--permission-prompt-tool", "stdio"];
  const session = box.start([CLAUDE, ...streams, ...options], { CLAUDE_CODE_ENTRYPOINT: "sdk-ts" });
  session.send({ type: "user", message: { role: "user", content: script.prompt } });
  const calls: number[] = [];
  for (;;) {
    const { type, request_id, request } = await session.next<Message>(({ type }) =>
      ["control_request", "result"].includes(type),
    );
    if (type === "result") break;
    calls.push(script.results.length);
    if (isGated) await untilPromptIsMarked(box);
    const response = { behavior: "allow", updatedInput: request.input };
    session.send({
      type: "control_response",
      response: { subtype: "success", request_id, response },
    });
  }
  assert.equal(script.results.length, 40);
  return calls;
}

for (const mode of ["manual", "acceptEdits"]) {
  test(`claude, ${mode}: askgate adds no prompt to a task, and saves some`, async (t) => {
    const [alone, gated] = [await shop(t, claude, false), await shop(t, claude, true)];
    const [before, after] = [await prompted(alone, mode), await prompted(gated, mode)];
    t.diagnostic(`prompts: ${before.length} alone, ${after.length} with askgate`);
    assert.deepEqual(
      after.filter((call) => !before.includes(call)),
      [],
    );
    // What is saved only reads, or runs confined: Claude Code still asks about each edit.
    const calls = task(gated.box, claudeTools);
    const saved = before.filter((call) => !after.includes(call)).map((call) => calls[call]);
    assert.ok(saved.length > 0);
    assert.doesNotMatch(JSON.stringify(saved), /Write|Edit|rm |mv |sed -i|git (add|commit|switch)/);
    assert.match(await outcome(gated.box), /Round totals/);
    assert.equal(await outcome(gated.box), await outcome(alone.box));

    const stats = JSON.parse(await succeeds(gated.box, "log", "--stats", "--json"));
    assert.deepEqual([stats.calls, stats.outcomes.approved], [40, after.length]);
    assert.match(await succeeds(gated.box, "suggest", "--min", "1"), /bash: git commit \*/);
  });
}

/** Plays the task with nobody to ask. Returns what the model was told of each call. */
async function unattended<Body>(
  { box, model }: Shop,
  agent: Agent<Body>,
  tools: Tools,
  options: string[],
): Promise<string[]> {
  const script = model.script(...task(box, tools));
  const { code, stderr } = await box.run(agent.headless(script.prompt, options));
  assert.deepEqual([code, script.results.length], [0, 40], stderr);
  return script.results;
}

test("claude -p: what --allowedTools allows still runs, and nothing else that changes", async (t) => {
  const allowed = ["Edit", "Write", "Bash(npm *)", "Bash(git *)", "Bash(mkdir *)", "Bash(mv *)"];
  const options = [...claude.modes.normal, "--allowedTools", ...allowed];
  const [alone, gated] = [await shop(t, claude, false), await shop(t, claude, true)];
  await unattended(alone, claude, claudeTools, options);
  const results = await unattended(gated, claude, claudeTools, options);
  assert.doesNotMatch(results.join("\n"), /askgate|hook error/);
  assert.match(await outcome(gated.box), /Round totals/);
  assert.ok(gated.box.exists("src/old.js"));
  assert.equal(await outcome(gated.box), await outcome(alone.box));
});

test("codex: askgate adds no prompt to a task", async (t) => {
  const [alone, gated] = [await shop(t, codex, false), await shop(t, codex, true)];
  await unattended(alone, codex, codexTools, codex.modes.normal);
  const results = await unattended(gated, codex, codexTools, codex.modes.normal);
  assert.doesNotMatch(results.join("\n"), /blocked by PreToolUse/);
  const stats = JSON.parse(await succeeds(gated.box, "log", "--stats", "--json"));
  assert.deepEqual([stats.calls, stats.prompts], [40, 0]);
  assert.match(await outcome(gated.box), /Adds up and rounds.*round\(items/s);
  assert.equal(await outcome(gated.box), await outcome(alone.box));
});

function testBypass<Body>(agent: Agent<Body>): void {
  test(`${agent.name}, bypass: a secret is denied, and work is not discarded`, async (t) => {
    const { box, model } = await shop(t, agent, true);
    box.write("README.md", "unsaved work");
    const script = model.script(
      ...["cat .env", "git reset --hard", "npm run build"].map(agent.shell),
    );
    await box.run(agent.headless(script.prompt, agent.modes.bypass));
    const [secret = "", reset = ""] = script.results;
    assert.match(secret, /denied by the secrets guard/);
    assert.doesNotMatch(secret, new RegExp(SECRET));
    assert.match(reset, /needs approval.*discards uncommitted changes/);
    assert.deepEqual([box.read("README.md"), box.exists("dist")], ["unsaved work", true]);
  });
}

testBypass(claude);
testBypass(codex);
