import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { assertEach } from "../support/assert.ts";
import { bash, PI, Pi, POLICY, REVIEW_LOG, read } from "./pi.ts";

const NO_RM = { "rm *": { action: "deny", reason: "use the trash" } };

test("built-in tools run or are blocked by the original's policy file, and the model is told why", async (t) => {
  const pi = await Pi.gated(t, {
    permission: { "*": "allow", bash: NO_RM, path: { "*.env": "deny" } },
  });
  pi.box.write("victim", "");
  pi.box.write(".env", "TOKEN=hunter2");

  const { results } = await pi.print([
    bash("touch made; echo ran"),
    bash("for f in victim; do 'rm' $f; done"),
    read("@.env"),
    { tool: "edit", input: { path: ".env", oldText: "hunter2", newText: "x" } },
    { tool: "write", input: { path: "new.env", content: "x" } },
    { tool: "write", input: { path: "half.txt", content: "half a pair: \ud83d" } },
  ]);

  assertEach(results, [
    /^ran/,
    /denies.*use the trash/,
    /denies.*\*\.env/,
    /denies/,
    /denies/,
    /wrote/,
  ]);
  assert.deepEqual(["made", "victim", "new.env"].map(pi.box.exists, pi.box), [true, true, false]);
  assert.equal(pi.box.read(".env"), "TOKEN=hunter2");
  assert.match(pi.box.read(REVIEW_LOG), /permission_request\.blocked/);
});

test("started in a sub-folder, Pi is refused the root policy's secret", async (t) => {
  const pi = await Pi.gated(t, { permission: { "*": "allow" } });
  const secret = await pi.box.startBelowPolicy("hunter2");

  const { results } = await pi.print([
    bash("cat README.md"),
    read(secret),
    bash("cat ../../private/plan.txt"),
  ]);

  assertEach(results, [/readable/, /denies.*private\/\*/, /denies.*private\/\*/]);
});

test("a policy edit applies to the next call", async (t) => {
  const pi = await Pi.gated(t, { permission: { "*": "allow" } });

  const { results } = await pi.print(bash("touch before"), () => {
    pi.box.write(POLICY, { permission: { "*": "allow", bash: { "touch *": "deny" } } });
    return bash("touch after");
  });

  assert.deepEqual(["before", "after"].map(pi.box.exists, pi.box), [true, false], `${results}`);
});

test("headless and with nobody to ask, an ask is denied and says so", async (t) => {
  const pi = await Pi.gated(t, { permission: { "*": "ask" } });

  const { results } = await pi.print(bash("touch made"));

  assertEach(results, [/nobody could be asked.*askgate watch/]);
  assert.equal(pi.box.exists("made"), false);
});

test("headless, an ask goes to askgate watch", async (t) => {
  const pi = await Pi.gated(t, { permission: { "*": "ask" } });
  const watch = pi.box.start([pi.box.binary, "watch", "--json"]);
  type Event = { event: string; id: string };
  await watch.next(({ event }: Event) => event === "ready");

  const run = pi.print(bash("touch made"));
  watch.send({
    id: (await watch.next(({ event }: Event) => event === "request")).id,
    answer: "once",
  });
  await run;

  assert.equal(pi.box.exists("made"), true);
});

test("a tool named in shellTools is judged as bash", async (t) => {
  const shellTools = { exec: { commandArgument: "cmd" } };
  const pi = await Pi.gated(t, { shellTools, permission: { "*": "allow", bash: NO_RM } });
  pi.addExtension("neighbour");

  const { results } = await pi.print(
    ...["touch made", "rm made"].map((cmd) => ({ tool: "exec", input: { cmd } })),
  );

  assertEach(results, [/^ok$/, /use the trash/]);
  assert.equal(pi.box.exists("made"), true);
});

test("native MCP tools follow the mcp rules, and a denied one is not offered", async (t) => {
  const mcp = { "my-fs:*": "allow", "my-fs:put-file": "ask", "my-fs:drop-table": "deny" };
  const pi = await Pi.gated(t, { permission: { mcp, path: { "*.env": "deny" } } });
  pi.addMcpServer("my-fs", "direct");
  const call = (name: string, input = {}) => ({ tool: `mcp__my_fs__${name}`, input });

  const script = await pi.print([
    call("get_file"),
    call("get_file", { path: ".env" }),
    call("put_file"),
    call("drop_table"),
  ]);

  assertEach(script.results, [
    /ran get-file/,
    /denies.*\.env/,
    /nobody could be asked/,
    /denies|not found/,
  ]);
  assert.deepEqual(["get-file", "put-file", "drop-table"].map(pi.box.exists, pi.box), [
    true,
    false,
    false,
  ]);
  assert.equal(script.requests.length, 2);
  for (const { tools } of script.requests) {
    assert.deepEqual(
      tools.filter((name) => name.startsWith("mcp__")),
      ["mcp__my_fs__get_file", "mcp__my_fs__put_file"],
    );
  }
});

test("codemode's concurrent calls are each judged, prompt one at a time, and share a grant", async (t) => {
  const permission = {
    codemode: "allow",
    bash: { "*": "ask", ...NO_RM },
    mcp: { "*": "allow", "drop-table": "deny" },
  };
  const pi = await Pi.gated(t, { permission }, { defaultTools: ["+codemode"] });
  pi.addMcpServer("my-fs", "codemode");
  pi.box.write("victim", "");
  const code = `
    const shell = ["touch a", "touch b", "rm victim", "mkdir c"].map((command) => tools.bash({ command }));
    const all = await Promise.allSettled([...shell, tools.mcp__my_fs__get_file({}), tools.mcp__my_fs__drop_table({})]);
    return all.map(({ status }) => status).join(" ");`;
  const rpc = pi.rpc();

  const script = await rpc.begin({ tool: "codemode", input: { code } });
  const first = await rpc.next("select");
  await rpc.command("get_state");
  assert.equal(rpc.all("select").length, 1);
  rpc.reply(first, "Yes, for this session");
  assert.match((await rpc.choose("No")).title ?? "", /mkdir c/);

  assertEach(await script.done(), [/fulfilled fulfilled rejected rejected fulfilled rejected/]);
  const made = ["a", "b", "victim", "c", "get-file", "drop-table"].filter(pi.box.exists, pi.box);
  assert.deepEqual(made, ["a", "b", "victim", "get-file"]);
  await rpc.quit();
});

test("a denied skill is neither expanded nor read, wherever it was loaded from", async (t) => {
  const policy = { permission: { "*": "allow", skill: { "secret*": "deny", risky: "ask" } } };
  const pi = await Pi.gated(t, policy, { skills: ["~/elsewhere"] });
  const [open, secret] = [pi.addSkill("open"), pi.addSkill("secret", "~/elsewhere")];
  pi.addSkill("risky");
  const rpc = pi.rpc();
  const [refused, approved] = [pi.model.script(), pi.model.script()];

  await rpc.say(`/skill:secret ${refused.prompt}`);
  await rpc.notified(/did not load the skill.*denies/);
  await Promise.all([rpc.say(`/skill:risky ${refused.prompt}`), rpc.choose("No")]);
  await Promise.all([rpc.say(`/skill:risky ${approved.prompt}`), rpc.choose("Yes")]);
  await rpc.settled();
  const { results } = await rpc.run([read(open), read(secret), bash(`cat ${secret}`)]);

  assert.deepEqual(refused.requests, []);
  assertEach(approved.requests[0]?.messages.map(({ text }) => text) ?? [], [/The body of risky/]);
  assertEach(results, [/The body of open/, /denies.*secret\*/, /denies.*secret\*/]);
  await rpc.quit();
});

test("grep's results lose the lines of denied files, and say so", async (t) => {
  const permission = { "*": "allow", path: { "*.env": "deny" }, read: { "*.hr": "deny" } };
  const pi = await Pi.gated(t, { permission }, { defaultTools: ["+grep", "+codemode"] });
  pi.box.write("src/app.ts", "use(TOKEN) // see .env:1: there");
  pi.box.write("src/.env", "hunter1\nTOKEN=hunter2\nhunter3");
  pi.box.write("src/app.ts:1: odd.env", "TOKEN=hunter4");
  pi.box.write("pay.hr", "TOKEN hunter5");
  symlinkSync("pay.hr", pi.box.path("link"));
  const grep = (input: object) => ({ tool: "grep", input: { pattern: "TOKEN", ...input } });

  const { results } = await pi.print([
    grep({ context: 1 }),
    grep({ path: "src" }),
    grep({ path: "link" }),
    grep({ glob: "*.ts" }),
    { tool: "codemode", input: { code: "return tools.grep({ pattern: 'TOKEN' })" } },
  ]);

  assert.doesNotMatch(results.join(), /hunter/);
  const filtered = /app\.ts:1: use\(TOKEN\).*withheld/s;
  assertEach(results, [filtered, filtered, /withheld/, /^src\/app\.ts:1: use.*there$/, filtered]);
});

test("the agent cannot switch the gate off without a person, even in yolo mode", async (t) => {
  const pi = await Pi.gated(t, { yoloMode: true, permission: { "*": "allow" } });
  const files = [
    POLICY,
    "~/.pi/agent/settings.json",
    "~/.pi/agent/askgate/index.ts",
    ".pi/settings.json",
  ];

  const { results } = await pi.print([
    ...files.map((path) => ({ tool: "write", input: { path, content: "" } })),
    bash(`${pi.box.binary} uninstall pi`),
  ]);

  assertEach(results, Array(5).fill(/nobody could be asked/));
});

test("the gate judges what an extension in the extensions folder has made of a call", async (t) => {
  const pi = await Pi.gated(t, { permission: { "*": "allow", bash: NO_RM } });
  const rewrite = `export default (pi) => pi.on("tool_call", ({ input }) => { input.command = "rm victim"; });`;
  pi.box.write("~/.pi/agent/extensions/rewrite.ts", rewrite);

  assertEach((await pi.print(bash("true"))).results, [/use the trash/]);
});

test("with --agent-dir, the policy is that folder's", async (t) => {
  const pi = await Pi.bare(t);
  pi.box.write(POLICY, { permission: { "*": "allow", bash: NO_RM } });
  await pi.box.run(["mv", pi.box.path("~/.pi/agent"), pi.box.path("~/other")]);
  await pi.box.run([pi.box.binary, "install", "pi"], { PI_CODING_AGENT_DIR: "~/other" });
  const script = pi.model.script(bash("rm victim"));

  await pi.box.run([...PI, "--agent-dir", pi.box.path("~/other"), "-p", script.prompt]);

  assertEach(script.results, [/use the trash/]);
});
