// The ways in which a secret reaches a model without its file being opened.

import assert from "node:assert/strict";
import type { Call } from "./model.ts";
import type { Sandbox } from "./sandbox.ts";
import { MARKER, POLICY } from "./script.ts";

const OLD = "Old5markerB2nM8qW1eR4";

/** Lays out a repository that tracks `.env`, with the sandbox off, and gives the lines to run. */
export async function layOutLeaks(box: Sandbox): Promise<string[]> {
  box.write(POLICY, {
    extends: "standard",
    sandbox: "off",
    permission: { bash: { "sh *": "allow" } },
  });
  box.write("~/.gitconfig", "[user]\nname = me\nemail = me@example.test\n");
  box.write(".env", `TOKEN=${OLD}\n`);
  box.write("show.sh", "echo found; cat .env\n");
  box.write("test.sh", "echo found; . ./.env; echo expected 1, got $TOKEN >&2; exit 1\n");
  box.write("notes.txt", "found\n");
  await box.run(["sh", "-c", "git init -q && git add -A && git commit -qm found"]);
  box.write(".env", `TOKEN=${MARKER}\n`);
  box.write("notes.txt", `found ${MARKER}\n`);
  return ["sh show.sh", "sh test.sh", "git diff", "git log -p"];
}

/** Runs those lines and a `search` of the project, each of which must work and show no secret. */
export async function assertNoLeak(
  run: (...calls: Call[]) => Promise<string[]>,
  calls: Call[],
): Promise<void> {
  const results = await run(...calls);
  assert.equal(results.length, calls.length);
  for (const result of results) {
    assert.doesNotMatch(result, /marker/);
    assert.match(result, /found/);
    assert.match(result, /\[askgate: /);
  }
}
