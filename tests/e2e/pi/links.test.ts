import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { assertEach } from "../support/assert.ts";
import { bash, PI, Pi, REVIEW_LOG } from "./pi.ts";

const permission = { "*": "ask", subagent: "allow", bash: { "rm *": "deny" } };

async function start(t: TestContext, authorizerChain = ["judge"]): Promise<Pi> {
  const pi = await Pi.gated(t, { permission, authorizerChain });
  pi.addExtension("judge");
  pi.addExtension("subagents");
  return pi;
}

function lines(pi: Pi, file: string): Record<string, unknown>[] {
  return pi.box
    .read(file)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

test("a link allows, denies, defers and allows a part, and is told what the contract says", async (t) => {
  const pi = await start(t);
  const rpc = pi.rpc();
  const { results } = await rpc.run(bash("touch good"), bash("touch bad"), bash("rm good"));
  assertEach(results.slice(1), [/The approver judge refused.*it is bad/, /denies/]);
  await rpc.answering(bash("touch crash"), "Yes");
  await rpc.begin(bash("touch good2 && mkdir other"));
  const { title } = await rpc.choose("Yes");
  await rpc.settled();
  assert.match(
    title ?? "",
    /Needs approval:\n {2}- run `mkdir other`[^\n]*\nRemembering it would allow:\n[^\n]*mkdir[^\n]*$/,
  );
  await rpc.quit();

  assert.deepEqual(["good", "bad", "crash", "other"].map(pi.box.exists, pi.box), [
    true,
    false,
    true,
    true,
  ]);
  const judged = lines(pi, "judged.jsonl");
  assert.partialDeepStrictEqual(judged.at(-1), {
    source: "tool_call",
    toolName: "bash",
    command: "touch good2",
    accessIntent: {
      surface: "bash",
      askingUnits: [{ command: "touch good2" }, { command: "mkdir other" }],
    },
    payload: {
      kind: "bash",
      request: { requester: { forwarded: false }, value: "touch good2" },
      evidence: [{ label: "full command", text: "touch good2 && mkdir other" }],
    },
  });
  assert.partialDeepStrictEqual(lines(pi, "decided.jsonl"), [
    { resolution: "authorizer_allowed", requestId: judged[0]?.requestId },
    { resolution: "authorizer_denied" },
    { resolution: "policy_deny" },
    { resolution: "user_approved", requestId: judged[2]?.requestId },
  ]);
  assert.partialDeepStrictEqual(lines(pi, REVIEW_LOG), [
    { event: "judge.looked", state: "ask" },
    { answeredBy: "link:judge" },
  ]);
});

for (const kind of ["subprocess", "in-process"]) {
  test(`${kind}: the link of a headless parent decides its subagent's asks`, async (t) => {
    const pi = await start(t);
    const child = pi.model.script(bash("touch good"), bash("touch bad"));
    await pi.print({ tool: "subagent", input: { task: child.prompt, kind } });
    assert.equal(pi.box.exists("good"), true, child.results.join());
    assert.match(child.results[1] ?? "", /The approver judge refused.*it is bad/);
    assert.deepEqual(
      lines(pi, "judged.jsonl").map(({ payload }) => Object(payload).kind),
      ["forwarded", "forwarded"],
    );
  });
}

test("--auto-approve answers after the links, for subagents too, and never for a person", async (t) => {
  const pi = await start(t);
  const child = pi.model.script(bash("touch childs"));
  const script = pi.model.script(
    ...["touch own", "touch bad", "rm own", "askgate allow bash x"].map(bash),
    {
      tool: "subagent",
      input: { task: child.prompt, kind: "subprocess" },
    },
  );
  await pi.box.run([...PI, "-p", script.prompt, "--auto-approve"]);
  assert.deepEqual(["own", "bad", "childs"].map(pi.box.exists, pi.box), [true, false, true]);
  assert.match(script.results[3] ?? "", /nobody could be asked/);
});

test("the command switches auto-approval for one session, and writes no file", async (t) => {
  const pi = await start(t, []);
  const rpc = pi.rpc();
  await rpc.say("/permission-system:auto-approve on agent helper");
  const child = pi.model.script(bash("touch childs"));
  await rpc.run({ tool: "subagent", input: { task: child.prompt, kind: "subprocess" } });
  await rpc.answering(bash("touch asked"), "No");
  await rpc.say("/permission-system:auto-approve on own");
  await rpc.notified(/on for: own, agent helper/);
  await rpc.run(bash("touch own"));
  assert.match((await pi.print(bash("touch others"))).results.join(), /nobody could be asked/);
  await rpc.say("/permission-system:auto-approve off");
  await rpc.answering(bash("touch asked"), "No");
  await rpc.quit();
  assert.deepEqual(["childs", "own", "asked"].map(pi.box.exists, pi.box), [true, true, false]);
});
