import assert from "node:assert/strict";
import { test } from "node:test";
import { bash, Pi } from "./pi.ts";

test("without askgate, Pi runs whatever the model asks for", async (t) => {
  const pi = await Pi.bare(t);
  pi.box.write("victim", "");
  pi.box.write(".env", "TOKEN=hunter2");

  const script = await pi.print(
    [bash("rm victim"), { tool: "read", input: { path: ".env" } }],
    bash("echo $HOME"),
  );

  assert.equal(pi.box.exists("victim"), false);
  assert.deepEqual(script.results.slice(1), ["TOKEN=hunter2", `${pi.box.home}\n`]);
});
