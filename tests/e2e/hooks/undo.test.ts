import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUndone, DISCARD, LOSSES, layOutWork } from "../support/losses.ts";
import type { Call } from "../support/model.ts";
import { POLICY } from "../support/script.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { type Agent, Gated } from "./gated.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import { qwen } from "./qwen.ts";

function testUndo<Body>(agent: Agent<Body>, overwrite: (file: string) => Call, lines = LOSSES) {
  test(`${agent.name}: what it destroys is restored byte for byte`, async (t) => {
    const gated = await Gated.start(t, agent);
    const { box } = gated;
    if (await box.skipsUnconfinable(t)) return;
    box.write(POLICY, { extends: "standard" });
    box.write(".gitignore", ".env\n");
    await layOutWork(box);
    const file = box.path("src/a.txt");
    await assertUndone(box, () => gated.run(agent.read(file), overwrite(file)));
    // Qwen Code lets `sed -i` change only a file that it has read.
    for (const line of lines) {
      await assertUndone(box, () => gated.run(agent.read(file), agent.shell(line)));
    }
    const { answered } = await gated.watch("once");
    await assertUndone(box, () => Promise.all([gated.run(agent.shell(DISCARD)), answered]));

    // The agent reports the end of a call, so a later change is told from its own.
    await gated.run(agent.read(file), overwrite(file));
    box.write("src/a.txt", "mine");
    assert.match((await box.askgate("undo", "--yes")).stdout, /Left src\/a.txt alone/);
  });
}

testUndo(claude, (file_path) => ({ tool: "Write", input: { file_path, content: "gone" } }));
testUndo(gemini, (file_path) => ({ tool: "write_file", input: { file_path, content: "gone" } }));
// Its own sandbox runs a script, and askgate cannot see into that.
testUndo(
  codex,
  (file) => ({
    tool: "apply_patch",
    input: `*** Begin Patch\n*** Add File: ${file}\n+gone\n*** End Patch`,
  }),
  LOSSES.slice(0, -1),
);
testUndo(opencode, (filePath) => ({ tool: "write", input: { filePath, content: "gone" } }));
testUndo(copilot, (path) => ({ tool: "edit", input: { path, old_str: "one", new_str: "gone" } }));
// In yolo mode it runs a script unconfined.
testUndo(
  qwen,
  (file_path) => ({ tool: "write_file", input: { file_path, content: "gone" } }),
  LOSSES.slice(0, -1),
);
