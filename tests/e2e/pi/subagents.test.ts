import assert from "node:assert/strict";
import { test } from "node:test";
import { assertEach } from "../support/assert.ts";
import type { Call, Script } from "../support/model.ts";
import { bash, PI, Pi } from "./pi.ts";

const ASK = { permission: { "*": "ask", subagent: "allow" } };

function delegate(kind: string, { prompt }: Script): Call {
  return { tool: "subagent", input: { task: prompt, kind } };
}

for (const kind of ["subprocess", "in-process"]) {
  test(`${kind}: a subagent's asks reach its parent, under its own agent's rules`, async (t) => {
    const pi = await Pi.gated(t, ASK);
    pi.addExtension("subagents");
    pi.box.write(
      "~/.pi/agent/agents/helper.md",
      "---\npermission:\n  bash:\n    ln *: deny\n---\n",
    );
    const commands = [
      "touch once",
      "touch refused",
      "ln -s a link",
      "touch own1",
      "touch own2",
      "mkdir all1",
    ];
    const child = pi.model.script(...commands.map(bash));
    const rpc = pi.rpc();

    const parent = await rpc.begin(
      delegate(kind, child),
      bash("mkdir all2"),
      bash("touch parents"),
    );
    const { title } = await rpc.choose("Yes");
    await rpc.choose("No, provide reason");
    rpc.reply(await rpc.next("input"), "leave it");
    await rpc.choose("Yes, for this subagent");
    await rpc.choose("Yes, for this session");
    assert.match((await rpc.choose("No")).title ?? "", /^Permission Required\n.*touch parents/s);
    await parent.done();

    assert.match(title ?? "", /^Permission Required \(Subagent\)\nPi's agent helper.*touch once/s);
    assertEach(child.results.slice(1, 3), [/refused.*leave it/, /denies.*ln \*/]);
    const made = ["once", "refused", "own1", "own2", "all1", "all2", "parents"].filter(
      pi.box.exists,
      pi.box,
    );
    assert.deepEqual(made, ["once", "own1", "own2", "all1", "all2"]);
    assert.match(parent.results[0] ?? "", kind === "subprocess" ? /^done/ : /service kept: true/);
    await rpc.quit();
  });

  test(`${kind}: the subagent of a subagent reaches the person too`, async (t) => {
    const pi = await Pi.gated(t, ASK);
    pi.addExtension("subagents");
    const rpc = pi.rpc();

    const child = pi.model.script(delegate(kind, pi.model.script(bash("touch made"))));
    await rpc.answering(delegate(kind, child), "Yes");

    assert.equal(pi.box.exists("made"), true);
    await rpc.quit();
  });
}

test("a subagent that dies takes its prompt with it", async (t) => {
  const pi = await Pi.gated(t, ASK);
  pi.addExtension("subagents");
  const rpc = pi.rpc();

  const parent = await rpc.begin(
    delegate("subprocess", pi.model.script(bash("touch childs"))),
    bash("touch parents"),
  );
  await rpc.next("select");
  process.kill(Number(pi.box.read("subagent.pid")), "SIGKILL");
  await rpc.choose("Yes");
  await parent.done();

  assert.deepEqual(["childs", "parents"].filter(pi.box.exists, pi.box), ["parents"]);
  await rpc.quit();
});

test("a subagent whose parent is gone is denied, and does not hang", async (t) => {
  const pi = await Pi.gated(t, ASK);
  const script = pi.model.script(bash("touch made"));

  await pi.box.run([...PI, "-p", script.prompt], { PI_SUBAGENT_PARENT_SESSION: "gone" });

  assertEach(script.results, [/nobody could be asked/]);
});
