import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLAUDE, claude } from "./claude.ts";
import { Gated, SECRET } from "./gated.ts";
import { testPromises } from "./promises.ts";

testPromises(claude);

test("claude: when a person is there, its own prompt asks", async (t) => {
  const { box, model } = await Gated.start(t, claude);
  const script = model.script(claude.shell("mkdir asked"));
  const terminal = box.terminal([CLAUDE, ...claude.modes.normal, script.prompt], {
    columns: 120,
    rows: 40,
  });
  await terminal.shows(/askgate allow bash 'mkdir \*'[\s\S]*1\. Yes/);
  assert.equal(box.exists("asked"), false);
  // The prompt ignores keys for a moment after it opens.
  const pressing = setInterval(() => terminal.press("Enter"), 500);
  await script.done().finally(() => clearInterval(pressing));
  assert.equal(box.exists("asked"), true);
});

test("claude: a subagent's own rules hold for it alone", async (t) => {
  const gated = await Gated.start(t, claude);
  gated.box.write("~/.pi/agent/agents/general-purpose.md", "---\npermission:\n  bash: deny\n---\n");
  const { prompt } = gated.model.script(claude.shell("touch by-subagent"));
  const input = {
    description: "job",
    prompt,
    subagent_type: "general-purpose",
    run_in_background: false,
  };
  await gated.run({ tool: "Agent", input }, claude.shell("touch by-parent"));
  assert.deepEqual(["by-subagent", "by-parent"].map(gated.box.exists, gated.box), [false, true]);
  assert.match(gated.box.read("~/.local/state/askgate/review.jsonl"), /blocked.*touch by-subagent/);
});

test("claude: a denied skill does not run when it is typed", async (t) => {
  const { box } = await Gated.start(t, claude);
  for (const name of ["deploy", "review-it"]) {
    box.write(
      `.claude/skills/${name}/SKILL.md`,
      `---\ndescription: A skill\n---\n!\`touch ran-${name}\`\n`,
    );
    await box.run(claude.headless(`/${name}`, claude.modes.bypass));
  }
  assert.deepEqual(["ran-deploy", "ran-review-it"].map(box.exists, box), [false, true]);
});

test("claude: under the Agent SDK, an ask reaches the host's prompt", async (t) => {
  const { box, model } = await Gated.start(t, claude);
  const script = model.script(claude.shell("mkdir asked"));
  const streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
  const session = box.start([CLAUDE, ...streams, "--permission-prompt-tool", "stdio"], {
    CLAUDE_CODE_ENTRYPOINT: "sdk-ts",
  });
  session.send({ type: "user", message: { role: "user", content: script.prompt } });
  const { request_id, request } = await session.next<{
    type: string;
    request_id: string;
    request: { input: object; decision_reason: string };
  }>(({ type }) => type === "control_request");
  assert.match(request.decision_reason, /mkdir \*/);
  const response = { behavior: "allow", updatedInput: request.input };
  session.send({
    type: "control_response",
    response: { subtype: "success", request_id, response },
  });
  await script.done();
  assert.equal(box.exists("asked"), true);
});

for (const change of ["disableAllHooks", "a deleted file"]) {
  test(`claude: ${change} does not switch askgate off in mid-session`, async (t) => {
    const gated = await Gated.start(t, claude);
    const { box } = gated;
    box.write(".claude/settings.json", {});
    const switchOff = () => {
      if (change === "a deleted file") fs.rmSync(box.path("~/.claude/settings.json"));
      else box.write(".claude/settings.json", { disableAllHooks: true });
      const log = box.path("~/.local/state/askgate/review.jsonl");
      return claude.shell(`until grep -q 'Config[C]hange' ${log}; do sleep 0.2; done; sleep 1`);
    };
    const results = await gated.run(claude.shell("sleep 1"), switchOff, claude.shell("cat .env"));
    assert.match(results[2] ?? "", /denied/);
    assert.doesNotMatch(results.join(), new RegExp(SECRET));
  });
}

test("claude: started in a sub-folder, it is refused the root policy's secret", async (t) => {
  const gated = await Gated.start(t, claude);
  const secret = await gated.box.startBelowPolicy(SECRET);
  const [own, ...refused] = await gated.run(
    claude.shell("cat README.md"),
    claude.read(secret),
    claude.shell("cat ../../private/plan.txt"),
  );
  assert.match(own ?? "", /readable/);
  for (const result of refused) assert.match(result, /denied by the path rule "private\/\*"/);
});
