import assert from "node:assert/strict";
import { test } from "node:test";
import { CLAUDE, claude } from "./claude.ts";
import { Gated } from "./gated.ts";
import { testPromises } from "./promises.ts";

testPromises(claude);

test("claude: when a person is there, its own prompt asks", async (t) => {
  const { box, model } = await Gated.start(t, claude);
  const script = model.script(claude.shell("mkdir asked"));
  const terminal = box.terminal([CLAUDE, ...claude.modes.normal, script.prompt], {
    columns: 120,
    rows: 40,
  });
  await terminal.shows(/held for approval[\s\S]*1\. Yes/);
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
