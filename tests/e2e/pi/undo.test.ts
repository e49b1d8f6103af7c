import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUndone, DISCARD, LOSSES, layOutWork } from "../support/losses.ts";
import { bash, Pi } from "./pi.ts";

test("what Pi destroys is restored byte for byte", async (t) => {
  const pi = await Pi.bare(t);
  if (await pi.box.skipsUnconfinable(t)) return;
  await layOutWork(pi.box);
  await pi.box.askgate("install", "pi");
  const overwrite = { tool: "write", input: { path: "src/a.txt", content: "gone" } };
  for (const call of [overwrite, ...LOSSES.map(bash)]) {
    await assertUndone(pi.box, () => pi.print(call));
  }

  const rpc = pi.rpc();
  const discard = async () => {
    const script = await rpc.begin(bash(DISCARD));
    assert.match((await rpc.choose("Yes")).title ?? "", /`askgate undo` can bring back/);
    await script.done();
    await rpc.settled();
  };
  const undo = async () => {
    const [, { title }] = await Promise.all([
      rpc.command("prompt", { message: "/askgate undo" }),
      rpc.choose("Yes"),
    ]);
    assert.match(title ?? "", /git reset --hard.*restore src\/a.txt.*\+not committed/s);
    assert.doesNotMatch(title ?? "", /did not report/);
  };
  await assertUndone(pi.box, discard, undo);
  await rpc.quit();
});
