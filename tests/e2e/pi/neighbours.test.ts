import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { assertEach } from "../support/assert.ts";
import { bash, PI, Pi } from "./pi.ts";

const permission = {
  "*": "ask",
  bash: { "echo *": "allow", "rm *": { action: "deny", reason: "use the trash" } },
  write: "deny",
  path: { "*.env": "deny" },
  external_directory: { "/srv/*": "allow" },
  mcp: { "docs:*": "allow" },
  skill: { secret: "deny" },
};

function heard(pi: Pi, wanted: string): unknown[] {
  const lines = pi.box.read("heard.jsonl").trim().split("\n");
  return lines
    .map((line) => JSON.parse(line))
    .flatMap(({ channel, data }) => (channel === wanted ? [data] : []));
}

async function withNeighbour(t: TestContext) {
  const pi = await Pi.gated(t, { permission });
  pi.addExtension("neighbour");
  const rpc = pi.rpc("--session-id", "s1");
  const call = async (command: string, args: unknown) => {
    await rpc.say(`/${command} ${JSON.stringify(args)}`);
    return heard(pi, command).at(-1);
  };
  return { pi, rpc, call };
}

test("the three events have the original's fields", async (t) => {
  const { pi, rpc } = await withNeighbour(t);

  await rpc.run([bash("echo hi"), bash("rm x")]);
  await rpc.answering(bash("touch a"), "Yes, for this session");
  await rpc.run(bash("touch b"));

  const methods = [
    "checkPermission",
    "getToolAccessExtractor",
    "getToolInputFormatter",
    "getToolPermission",
    "registerAuthorizer",
    "registerToolAccessExtractor",
    "registerToolInputFormatter",
  ];
  assert.deepEqual(
    heard(pi, "permissions:ready"),
    Array(2).fill({ data: { sessionId: "s1", adjudicatesLocally: true }, methods }),
  );
  const prompts = heard(pi, "permissions:ui_prompt");
  assert.partialDeepStrictEqual(prompts, [
    { source: "tool_call", surface: "bash", value: "touch a", agentName: null, forwarding: null },
  ]);
  assertEach(
    prompts.map((prompt) => JSON.stringify(prompt)),
    [/"requestId":"[^"]+".*"message":".*touch a/],
  );
  assert.partialDeepStrictEqual(heard(pi, "permissions:decision"), [
    {
      surface: "bash",
      value: "echo hi",
      result: "allow",
      resolution: "policy_allow",
      origin: "global",
      agentName: null,
    },
    { value: "rm x", result: "deny", resolution: "policy_deny", matchedPattern: "rm *" },
    { value: "touch a", result: "allow", resolution: "user_approved_for_session" },
    { value: "touch b", result: "allow", resolution: "session_approved" },
  ]);
  await rpc.quit();
});

test("the synchronous service answers from the gate's own policy and grants", async (t) => {
  const { pi, rpc, call } = await withNeighbour(t);
  pi.box.write("~/.pi/agent/agents/quiet.md", "---\npermission:\n  bash: deny\n---\n");

  assert.deepEqual(await call("check", ["bash", "echo a && rm b"]), {
    toolName: "bash",
    state: "deny",
    source: "bash",
    origin: "global",
    matchedPattern: "rm *",
    reason: "use the trash",
    command: "echo a && rm b",
  });
  for (const [query, state] of [
    [["bash", "touch b"], "ask"],
    [["bash", "echo a", "quiet"], "deny"],
    [["path", ".env"], "deny"],
    [["external_directory", "/srv/a"], "allow"],
    [["mcp", "docs:search"], "allow"],
    [["skill", "secret"], "deny"],
    [["deploy"], "ask"],
  ] as const) {
    assert.partialDeepStrictEqual(await call("check", query), { state }, `${query}`);
  }
  assert.deepEqual([await call("tool", ["write"]), await call("tool", ["bash"])], ["deny", "ask"]);
  assert.equal(await call("tool", ["bash", "quiet"]), "deny");

  await rpc.answering(bash("touch a"), "Yes, for this session");

  assert.partialDeepStrictEqual(await call("check", ["bash", "touch b"]), {
    state: "allow",
    source: "session",
  });
  assert.deepEqual(
    await call("request", { channel: "permissions:rpc:check", surface: "bash", value: "touch b" }),
    {
      success: true,
      protocolVersion: 1,
      data: { result: "allow", matchedPattern: "touch *", origin: "session" },
    },
  );
  const outside = async () =>
    (await pi.box.askgate("check", "--session", "s1", "bash", "touch b")).code;
  assert.equal(await outside(), 0);
  await rpc.quit();
  assert.equal(await outside(), 3);
});

test("another extension's extractor and formatter shape the verdict and the prompt", async (t) => {
  const { pi, rpc, call } = await withNeighbour(t);
  const deploy = (target: string) => ({ tool: "deploy", input: { target } });

  assert.equal(await call("register", null), "a second formatter is refused");
  const script = await rpc.begin(deploy("prod.env"), deploy("staging"));
  assert.match((await rpc.choose("Yes")).title ?? "", /shipping to staging/);

  assertEach(await script.done(), [/denies.*\*\.env/, /^ok$/]);
  assert.deepEqual(["prod.env", "staging"].filter(pi.box.exists, pi.box), ["staging"]);
  await rpc.quit();
});

test("another extension can put its own question to the person, if there is one", async (t) => {
  const { pi, rpc, call } = await withNeighbour(t);
  const question = { channel: "permissions:rpc:prompt", message: "Ship it?" };
  const reply = (data: object) => ({ success: true, protocolVersion: 1, data });

  const [approved, { title }] = await Promise.all([call("request", question), rpc.choose("Yes")]);
  const refusal = call("request", question);
  await rpc.choose("No, provide reason");
  rpc.reply(await rpc.next("input"), "too soon");

  assert.match(title ?? "", /Ship it\?/);
  assert.deepEqual(approved, reply({ approved: true, state: "approved" }));
  assert.deepEqual(
    await refusal,
    reply({ approved: false, state: "denied_with_reason", denialReason: "too soon" }),
  );
  await rpc.quit();

  await pi.box.run([...PI, "-p", `/request ${JSON.stringify(question)}`]);
  assert.deepEqual(heard(pi, "request").at(-1), {
    success: false,
    protocolVersion: 1,
    error: "no_ui",
  });
});
