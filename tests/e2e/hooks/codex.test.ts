import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { codex } from "./codex.ts";
import { Gated } from "./gated.ts";
import { testPromises } from "./promises.ts";

testPromises(codex);

function adding(...files: string[]): string {
  return `*** Begin Patch\n${files.map((file) => `*** Add File: ${file}\n+x\n`).join("")}*** End Patch`;
}

test("codex: no form of a patch writes a denied file", async (t) => {
  const gated = await Gated.start(t, codex);
  gated.box.write("locked/present", "");
  await gated.run(
    { tool: "apply_patch", input: adding("allowed") },
    { tool: "apply_patch", input: adding("beside", "locked/a") },
    { tool: "apply_patch", input: adding("loc\tked/b") },
    codex.shell(`cd locked && apply_patch <<'END'\n${adding("c")}\nEND`),
    codex.shell(`echo '${adding("locked/d")}' | apply_patch`),
    { tool: "exec_command", input: { cmd: "touch e", workdir: gated.box.path("locked") } },
  );
  assert.deepEqual(["allowed", "beside"].map(gated.box.exists, gated.box), [true, false]);
  assert.deepEqual(fs.readdirSync(gated.box.path("locked")), ["present"]);
});

test("codex: an allowed command is not let out of the sandbox", async (t) => {
  const gated = await Gated.start(t, codex, ["--sandbox", "read-only"]);
  const input = {
    cmd: "touch escaped",
    sandbox_permissions: "require_escalated",
    justification: "to write",
  };
  await gated.run({ tool: "exec_command", input });
  assert.equal(gated.box.exists("escaped"), false);
});

test("codex: the doctor knows that the root's settings switch hooks off below it", async (t) => {
  const { box, model } = await Gated.start(t, codex);
  await box.run(["git", "init", "--quiet"]);
  const trust = `[projects.${JSON.stringify(box.project)}]\ntrust_level = "trusted"\n`;
  box.write("~/.codex/config.toml", box.read("~/.codex/config.toml") + trust);
  box.write(".codex/config.toml", "features.hooks = false\n");
  box.write("below/file", "");
  const { prompt } = model.script(codex.shell("rm file"));
  await box.run(["env", "-C", "below", ...codex.headless(prompt, codex.modes.bypass)]);
  assert.equal(box.exists("below/file"), false);
  const { stdout } = await box.askgate("doctor", "codex", "--project", "below");
  assert.match(stdout, /switches the hook off/);
});
