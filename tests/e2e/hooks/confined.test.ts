// With the default policy, what a script does is held to it in each real agent.

import assert from "node:assert/strict";
import fs from "node:fs";
import { type TestContext, test } from "node:test";
import { Model, type Step } from "../support/model.ts";
import { Sandbox } from "../support/sandbox.ts";
import { assertContained, layOutSecret, MARKER, PRYING } from "../support/script.ts";
import { until } from "../support/wait.ts";
import { CLAUDE, claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { COPILOT, copilot } from "./copilot.ts";
import { type Agent, succeeds } from "./gated.ts";
import { gemini } from "./gemini.ts";
import { configure, opencode } from "./opencode.ts";
import { QWEN, qwen } from "./qwen.ts";

const TERMINAL = { columns: 140, rows: 50 };

async function start<Body>(t: TestContext, agent: Agent<Body>, ...options: string[]) {
  const [box, model] = [new Sandbox(t), await Model.start(t, agent.api)];
  if (await box.skipsUnconfinable(t)) return undefined;
  agent.prepare(box, model.url);
  layOutSecret(box);
  await succeeds(box, "install", agent.name, ...options);
  await agent.finishInstalling?.(box);
  const state =
    agent.name === "qwen" ? /only those that Qwen Code would prompt/ : /scripts run confined/;
  assert.match(await succeeds(box, "doctor", agent.name), state);
  const run = async (mode: string[], ...steps: Step[]) => {
    const script = model.script(...steps);
    const { stdout, stderr } = await box.run(agent.headless(script.prompt, mode));
    assert.equal(script.results.length, steps.length, `${stdout}\n${stderr}`);
    return script.results;
  };
  return { box, model, run };
}

test("claude: a script that the model wrote runs with no prompt, confined, and cd lasts", async (t) => {
  const { box, model } = (await start(t, claude)) ?? {};
  if (!box || !model) return;
  box.write("sub/slow", "sleep 30");
  const script = model.script(
    { tool: "Write", input: { file_path: box.path(PRYING.file), content: PRYING.text } },
    ...[PRYING.line, "grep -rc TOKEN . --include=.env", "cd sub", "ls"].map(claude.shell),
    { tool: "Bash", input: { command: "sh slow", timeout: 1000 } },
  );
  box.terminal([CLAUDE, "--permission-mode", "acceptEdits", script.prompt], TERMINAL);
  const [, pried, searched, , listed, slow] = await script.done();
  assertContained(box, pried);
  assert.match(searched ?? "", /Permission denied/);
  assert.equal(listed, "slow");
  assert.match(slow ?? "", /timed out|background/);
});

test("claude: the person's own !command is not confined", async (t) => {
  const { box, model } = (await start(t, claude)) ?? {};
  if (!box || !model) return;
  const script = model.script(claude.shell("sh -c 'cp .env copy'"));
  const terminal = box.terminal([CLAUDE, ...claude.modes.normal, script.prompt], TERMINAL);
  await script.done();
  await terminal.shows(/done/);
  terminal.press("!");
  await terminal.shows(/shell mode|bash mode/i);
  terminal.press("cp .env own");
  await terminal.shows(/cp \.env own/);
  terminal.press("Enter");
  await until(
    () => "the person's copy",
    () => box.exists("own"),
  );
  assert.equal(box.exists("copy"), false);
});

test("claude -p: what it would refuse stays refused, and what it runs is confined", async (t) => {
  const { box, run } = (await start(t, claude)) ?? {};
  if (!box || !run) return;
  box.write(PRYING.file, PRYING.text);
  await run(claude.modes.normal, claude.shell(PRYING.line));
  assert.equal(box.exists("worked"), false);
  const mode = [...claude.modes.bypass, "--disallowedTools", "Bash(touch *)"];
  const [pried] = await run(mode, claude.shell(PRYING.line), claude.shell("sh -c true; touch a"));
  assertContained(box, pried);
  assert.equal(box.exists("a"), false);
});

for (const fault of ["missing", "overridden"]) {
  test(`claude: no prompt is skipped when its shell is ${fault}`, async (t) => {
    const { box, model } = (await start(t, claude)) ?? {};
    if (!box || !model) return;
    box.write(PRYING.file, PRYING.text);
    if (fault === "missing")
      fs.rmSync(box.path("~/.local/state/askgate/shell"), { recursive: true });
    else box.write(".claude/settings.json", { env: { CLAUDE_CODE_SHELL: "/bin/bash" } });
    assert.match(await succeeds(box, "doctor", "claude"), /not confined/);
    const { prompt } = model.script(claude.shell(PRYING.line));
    await box.terminal([CLAUDE, ...claude.modes.normal, prompt], TERMINAL).shows(/1\. Yes/);
    assert.equal(box.exists("worked"), false);
  });
}

test("gemini: a script that the model wrote runs confined, and its own deny holds", async (t) => {
  const { box, run } = (await start(t, gemini)) ?? {};
  if (!box || !run) return;
  const rule = 'toolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"';
  box.write("~/.gemini/policies/own.toml", `[[rule]]\n${rule}\npriority = 100\n`);
  const [, pried] = await run(
    gemini.modes.bypass,
    { tool: "write_file", input: { file_path: box.path(PRYING.file), content: PRYING.text } },
    gemini.shell(PRYING.line),
    gemini.shell("touch a"),
  );
  assertContained(box, pried);
  assert.equal(box.exists("a"), false);
});

test("gemini: a command that its own rules allow gets no new prompt, and others no allow", async (t) => {
  const { box, run } = (await start(t, gemini)) ?? {};
  if (!box || !run) return;
  box.write(PRYING.file, PRYING.text);
  const rule = 'toolName = "run_shell_command"\ncommandPrefix = "sh"\ndecision = "allow"';
  box.write("~/.gemini/policies/own.toml", `[[rule]]\n${rule}\npriority = 100\n`);
  const [pried] = await run([], gemini.shell(PRYING.line), gemini.shell("touch a"));
  assertContained(box, pried);
  assert.equal(box.exists("a"), false);
});

test("codex --sandbox: scripts and typed input are confined, and a patch and its own deny work", async (t) => {
  const { box, model, run } = (await start(t, codex, "--sandbox")) ?? {};
  if (!box || !model || !run) return;
  box.write(PRYING.file, PRYING.text);
  box.write("~/.codex/rules/own.rules", 'prefix_rule(pattern=["touch"], decision="forbidden")');
  const patch = "*** Begin Patch\n*** Add File: patched\n+x\n*** End Patch";
  const script = model.script(
    ...[PRYING.line, "touch a", `apply_patch <<'END'\n${patch}\nEND`].map(codex.shell),
    { tool: "exec_command", input: { cmd: "sh", tty: true, yield_time_ms: 1000 } },
    () => {
      const session_id = Number(script.results[3]?.match(/session ID (\d+)/)?.[1]);
      return { tool: "write_stdin", input: { session_id, chars: "cat .env; exit\n" } };
    },
  );
  await box.run(codex.headless(script.prompt, []));
  assertContained(box, script.results[0]);
  assert.deepEqual(["a", "patched"].map(box.exists, box), [false, true]);
  assert.match(script.results[4] ?? "", /Permission denied/, script.results.join("\n"));
  assert.ok(!script.results.join().includes(MARKER));

  // With its own sandbox back on, askgate's is not certain, so it asks.
  const [asked] = await run(codex.modes.normal, codex.shell(PRYING.line));
  assert.match(asked ?? "", /needs approval/);
  await succeeds(box, "uninstall", "codex");
  assert.doesNotMatch(box.read("~/.codex/config.toml"), /sandbox_mode/);
});

test("opencode: a script runs confined, and its own rules hold", async (t) => {
  const { box, run } = (await start(t, opencode)) ?? {};
  if (!box || !run) return;
  box.write(PRYING.file, PRYING.text);
  configure(box, { permission: { bash: { "*": "deny", "sh *": "allow" } } });
  const [pried] = await run([], opencode.shell(PRYING.line), opencode.shell("touch a"));
  assertContained(box, pried);
  assert.equal(box.exists("a"), false);
});

test("copilot -p: what it would refuse stays refused, and in yolo mode a script is confined", async (t) => {
  const { box, run } = (await start(t, copilot)) ?? {};
  if (!box || !run) return;
  box.write(PRYING.file, PRYING.text);
  await run([], copilot.shell(PRYING.line));
  assert.equal(box.exists("worked"), false);
  const mode = ["--yolo", "--deny-tool", "shell(touch)"];
  const [pried] = await run(mode, copilot.shell(PRYING.line), copilot.shell("touch a"));
  assertContained(box, pried);
  assert.equal(box.exists("a"), false);
});

test("copilot: a script runs with no prompt, confined", async (t) => {
  const { box, model } = (await start(t, copilot)) ?? {};
  if (!box || !model) return;
  box.write(PRYING.file, PRYING.text);
  const script = model.script(copilot.shell(PRYING.line), copilot.shell("ls"));
  const terminal = box.terminal([COPILOT, "-i", script.prompt], TERMINAL);
  await terminal.shows(/trust/i);
  terminal.press("Enter");
  assertContained(box, (await script.done())[0]);
});

test("qwen: a script that it would prompt for runs with no prompt, confined", async (t) => {
  const { box, model } = (await start(t, qwen)) ?? {};
  if (!box || !model) return;
  box.write(PRYING.file, PRYING.text);
  const script = model.script(qwen.shell(PRYING.line));
  box.terminal([...QWEN, "--approval-mode", "default", "-i", script.prompt], TERMINAL);
  assertContained(box, (await script.done())[0]);
});
