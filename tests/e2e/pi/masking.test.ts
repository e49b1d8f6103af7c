import { test } from "node:test";
import { assertNoLeak, layOutLeaks } from "../support/leaks.ts";
import { bash, Pi, read } from "./pi.ts";

test("no secret reaches the model in a tool's output", async (t) => {
  const pi = await Pi.bare(t, { defaultTools: ["bash", "grep", "read"] });
  const lines = await layOutLeaks(pi.box);
  await pi.box.askgate("install", "pi");
  const search = { tool: "grep", input: { pattern: "found|TOKEN=" } };
  const calls = [...lines.map(bash), search, read("notes.txt")];
  await assertNoLeak(async (...steps) => (await pi.print(...steps)).results, calls);
});
