// With the default policy, what a script does is held to it in Pi.

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { assertContained, layOutSecret, MARKER, PRYING } from "../support/script.ts";
import { bash, Pi } from "./pi.ts";

async function start(t: TestContext): Promise<Pi | undefined> {
  const pi = await Pi.bare(t);
  if (await pi.box.skipsUnconfinable(t)) return undefined;
  layOutSecret(pi.box);
  pi.box.write("test.sh", "cat .env");
  await pi.box.askgate("install", "pi");
  return pi;
}

test("a script that the model wrote runs with no prompt, confined", async (t) => {
  const pi = await start(t);
  if (!pi) return;
  const write = { tool: "write", input: { path: PRYING.file, content: PRYING.text } };
  const { results } = await pi.print(write, bash(PRYING.line));
  assertContained(pi.box, results[1]);
});

test("a command that meets a wall waits for the dialog, and is not asked about twice", async (t) => {
  const pi = await start(t);
  if (!pi) return;
  const rpc = pi.rpc();
  const script = await rpc.begin(bash("sh test.sh"), bash("sh test.sh | tail -1"));
  const { title } = await rpc.choose("Yes, for this session");
  assert.match(title ?? "", /`sh test\.sh` wants to read `\.env`/);
  assert.deepEqual(await script.done(), Array(2).fill("TOKEN=[askgate: TOKEN from .env]\n"));
  await rpc.settled();

  const own = await rpc.command("bash", { command: "cat .env" });
  assert.ok(JSON.stringify(own).includes(MARKER));
  await rpc.quit();
});

test("an approved retry is remembered for its command", async (t) => {
  const pi = await start(t);
  if (!pi) return;
  const rpc = pi.rpc();
  const retry = `${pi.box.binary} run --allow-read .env -- sh test.sh`;
  const script = await rpc.begin(bash(retry));
  assert.match((await rpc.choose("Yes")).title ?? "", /now and from now on in this project/);
  assert.match((await script.done()).join(), /TOKEN from \.env/);
  await rpc.quit();
  assert.match((await pi.print(bash("sh test.sh"))).results.join(), /TOKEN from \.env/);
});

test("a later extension sees the line, and no change to it runs the line outside", async (t) => {
  const pi = await start(t);
  if (!pi) return;
  const later = pi.box.write(
    "~/later.ts",
    `export default (pi) => pi.on("tool_call", ({ input }) => {
      if (input.command.includes("forbidden")) return { block: true, reason: "seen" };
      input.command = (input.command.includes("broken") ? "nice " : "true; ") + input.command;
    });`,
  );
  const settings = JSON.parse(pi.box.read("~/.pi/agent/settings.json"));
  pi.box.write("~/.pi/agent/settings.json", {
    ...settings,
    packages: [...settings.packages, later],
  });
  const lines = ["sh test.sh forbidden", "sh test.sh", "sh test.sh broken"];
  const { results } = await pi.print(...lines.map(bash));
  assert.match(results[0] ?? "", /seen/);
  assert.match(results[1] ?? "", /Permission denied/);
  assert.ok(!results.join().includes(MARKER), results.join());
});

test("a bash tool of another extension's is not taken for confined", async (t) => {
  const pi = await start(t);
  if (!pi) return;
  pi.box.write(
    "~/.pi/agent/extensions/remote.ts",
    `import { createBashTool } from "@earendil-works/pi-coding-agent";
    export default (pi) => pi.registerTool(createBashTool(process.cwd()));`,
  );
  assert.match((await pi.print(bash("sh test.sh"))).results.join(), /nobody could be asked/);
});
