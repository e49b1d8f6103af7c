// Ways to lose work, each of which an undo must put right byte for byte.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import type { Sandbox } from "./sandbox.ts";

/** Lines that need no prompt. The last runs confined. */
export const LOSSES = ["rm src/a.txt", "sed -i s/one/two/ src/a.txt", "sh wreck.sh"];
export const DISCARD = "git reset --hard && git clean -fd";

export async function layOutWork(box: Sandbox): Promise<void> {
  box.write("~/.gitconfig", "[user]\nname = me\nemail = me@example.test\n");
  box.write("src/a.txt", "committed\n");
  box.write("wreck.sh", "rm -r src\n");
  await box.run(["sh", "-c", "git init -q && git add -A && git commit -qm first"]);
  box.write("src/a.txt", "one\r\nnot committed");
  fs.chmodSync(box.write("src/new/run.sh", "untracked"), 0o751);
  fs.mkdirSync(box.path("src/empty"));
  fs.symlinkSync("a.txt", box.path("src/link"));
}

function tree(box: Sandbox): string[] {
  const names = fs.readdirSync(box.project, { recursive: true, encoding: "utf8" }).sort();
  return names
    .filter((name) => !name.startsWith(".git"))
    .map((name) => {
      const file = path.join(box.project, name);
      const found = fs.lstatSync(file);
      return `${name} ${found.mode} ${found.isFile() ? fs.readFileSync(file, "hex") : ""}`;
    });
}

/** `lose` must change the project, and `undo` must make it as it was. */
export async function assertUndone(
  box: Sandbox,
  lose: () => Promise<unknown>,
  undo: () => Promise<unknown> = () => box.askgate("undo", "--yes"),
): Promise<void> {
  const before = tree(box);
  const lost = await lose();
  assert.notDeepEqual(tree(box), before, JSON.stringify(lost));
  const undone = await undo();
  assert.deepEqual(tree(box), before, JSON.stringify(undone));
}
