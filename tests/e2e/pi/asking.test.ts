import assert from "node:assert/strict";
import { test } from "node:test";
import { assertEach } from "../support/assert.ts";
import { bash, Pi } from "./pi.ts";

const ASK = { permission: { "*": "ask" } };

test("an RPC client says yes, no, no with a reason, or nothing", async (t) => {
  const pi = await Pi.gated(t, ASK);
  const rpc = pi.rpc();

  const script = await rpc.begin(
    ...["yes", "no", "reason", "cancelled", "odd"].map((name) => bash(`touch ${name}`)),
  );
  const { title } = await rpc.choose("Yes");
  await rpc.choose("No");
  await rpc.choose("No, provide reason");
  rpc.reply(await rpc.next("input"), "not on a Friday");
  rpc.reply(await rpc.next("select"), undefined);
  rpc.reply(await rpc.next("select"), "not an option");

  assertEach(await script.done(), [
    /no output/,
    /refused/,
    /refused.*not on a Friday/,
    /refused/,
    /refused/,
  ]);
  assert.match(title ?? "", /^Permission Required\n.*\| touch yes\n.*touch \*/s);
  assert.deepEqual(["yes", "no", "reason", "cancelled", "odd"].filter(pi.box.exists, pi.box), [
    "yes",
  ]);
  await rpc.quit();
});

test("a session grant lasts for the session, and a saved one beyond it", async (t) => {
  const pi = await Pi.gated(t, ASK);
  const rpc = pi.rpc();

  await rpc.answering(bash("touch a"), "Yes, for this session");
  await rpc.answering(bash("mkdir b"), "Yes, always in this project");
  await rpc.run(bash("touch c; mkdir d"));
  await rpc.command("new_session");
  await rpc.run(bash("mkdir e"));
  await rpc.answering(bash("touch f"), "No");

  assert.deepEqual([..."abcdef"].filter(pi.box.exists, pi.box), [..."abcde"]);
  await rpc.quit();
});

test("abort ends a call that waits, and a late yes runs nothing", async (t) => {
  const pi = await Pi.gated(t, ASK);
  const rpc = pi.rpc();

  await rpc.begin(bash("touch aborted"));
  const dialog = await rpc.next("select");
  await rpc.command("abort");
  await rpc.settled();
  rpc.reply(dialog, "Yes, for this session");
  await rpc.answering(bash("touch next"), "Yes");

  assert.deepEqual(["aborted", "next"].filter(pi.box.exists, pi.box), ["next"]);
  await rpc.quit();
});

test("Pi quits while a prompt is open", async (t) => {
  const pi = await Pi.gated(t, ASK);
  const rpc = pi.rpc();

  await rpc.begin(bash("touch made"));
  await rpc.next("select");
  await rpc.quit();

  assert.equal(pi.box.exists("made"), false);
});
