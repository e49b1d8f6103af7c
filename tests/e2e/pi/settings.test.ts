import assert from "node:assert/strict";
import { test } from "node:test";
import { assertEach } from "../support/assert.ts";
import { bash, PI, Pi, POLICY } from "./pi.ts";

const ASK = { permission: { "*": "ask", bash: { "echo *": "allow" } } };
const PROJECT_POLICY = ".pi/extensions/pi-permission-system/config.json";
const LOOSER = { permission: { bash: { "touch *": "allow" } } };

test("a project policy that loosens is offered for trust, and applies once trusted", async (t) => {
  const pi = await Pi.gated(t, ASK);
  pi.box.write(PROJECT_POLICY, LOOSER);
  const headless = pi.model.script(bash("touch untrusted"));
  const { stderr } = await pi.box.run([...PI, "--approve", "-p", headless.prompt]);

  const rpc = pi.rpc();
  const { title } = await rpc.choose("Trust it");
  await rpc.notified(/trusted/);
  await rpc.run(bash("touch trusted"));
  await rpc.command("new_session");
  await rpc.run(bash("touch later"));

  assert.match(stderr, /askgate trust/);
  assert.match(title ?? "", /touch \*/);
  assert.deepEqual(["untrusted", "trusted", "later"].filter(pi.box.exists, pi.box), [
    "trusted",
    "later",
  ]);
  await rpc.quit();
});

test("trust that was declined is not offered again until the policy changes", async (t) => {
  const pi = await Pi.gated(t, ASK);
  pi.box.write(PROJECT_POLICY, LOOSER);
  const first = pi.rpc();
  await first.choose("Do not trust it");
  await first.notified(/only tighten/);
  await first.quit();

  const rpc = pi.rpc();
  await rpc.answering(bash("touch made"), "No");
  pi.box.write(PROJECT_POLICY, { permission: { bash: { "mkdir *": "allow" } } });
  await rpc.say("/permission-system show");

  assert.match((await rpc.choose("Later")).title ?? "", /mkdir \*/);
  await rpc.quit();
});

test("only the policy that was shown is trusted", async (t) => {
  const pi = await Pi.gated(t, ASK);
  pi.box.write(PROJECT_POLICY, LOOSER);
  const rpc = pi.rpc();

  const offer = await rpc.next("select");
  pi.box.write(PROJECT_POLICY, { permission: { bash: "allow" } });
  rpc.reply(offer, "Trust it");
  await rpc.notified(/changed/);

  assert.equal((await pi.box.askgate("check", "bash", "touch x")).code, 3);
  await rpc.quit();
});

test("a project policy that only tightens applies unasked", async (t) => {
  const pi = await Pi.gated(t, ASK);
  pi.box.write(PROJECT_POLICY, { permission: { bash: { "echo secret": "deny" } } });
  const rpc = pi.rpc();

  assertEach((await rpc.run(bash("echo secret"))).results, [/denies/]);
  await rpc.quit();
});

test("a config problem is shown once, with its place", async (t) => {
  const pi = await Pi.gated(
    t,
    '{\n"permision": {},\n"yoloMod": true, "permission": {"bash": "alow"}}',
  );
  const rpc = pi.rpc();

  await rpc.answering(bash("echo one"), "Yes");
  await rpc.answering(bash("echo two"), "Yes");

  const shown = rpc.all("notify").map(({ message }) => message);
  assertEach(
    shown.filter((message) => message?.includes("alow")),
    [/config\.json:3:\d+/],
  );
  assert.deepEqual(shown, [...new Set(shown)]);
  await rpc.quit();
});

test("the warning about an old policy file says where to move it", async (t) => {
  const pi = await Pi.gated(t, ASK);
  pi.box.write("~/.pi/agent/pi-permissions.jsonc", "{}");

  const { stderr } = await pi.box.run([...PI, "-p", pi.model.script().prompt]);

  assert.match(stderr, /pi-permissions\.jsonc.*config\.json/);
});

test("/permission-system switches settings, keeps the file's comments, and resets them", async (t) => {
  const pi = await Pi.gated(t, `// mine\n${JSON.stringify(ASK)}`);
  const rpc = pi.rpc();
  const status = () => rpc.all("setStatus").at(-1)?.statusText;

  const menu = rpc.say("/permission-system");
  await rpc.choose(/^\[off\] Yolo/);
  await rpc.choose(/^\[on\] +Press/);
  const { options = [] } = await rpc.choose("Done");
  await menu;
  await rpc.run(bash("touch unasked"));

  assertEach(options, [
    /^\[on\] +Yolo/,
    /^\[on\] +Review log/,
    /^\[off\] Debug log/,
    /^\[off\] Press/,
    /Done/,
  ]);
  assert.equal(status(), "yolo");
  assert.match(pi.box.read(POLICY), /^\/\/ mine.*"yoloMode": ?true/s);

  await rpc.say("/permission-system reset");
  await rpc.answering(bash("touch asked"), "No");

  assert.equal(status(), undefined);
  assert.match(pi.box.read(POLICY), /"echo \*"/);
  assert.deepEqual(["unasked", "asked"].filter(pi.box.exists, pi.box), ["unasked"]);
  await rpc.quit();
});

test("/askgate shows the rules, the files and its help, and never rewrites a broken file", async (t) => {
  const pi = await Pi.gated(t, ASK);
  const rpc = pi.rpc();

  for (const [subcommand, pattern] of [
    ["show", /echo \*/],
    ["path", /pi-permission-system\/config\.json.*\.askgate\/config\.json/s],
    ["help", /revoke/],
    ["nonsense", /revoke/],
    ["trust", /no untrusted policy/],
  ] as const) {
    await rpc.say(`/askgate ${subcommand}`);
    await rpc.notified(pattern);
  }
  pi.box.write(POLICY, '{"yoloMode": true,,');
  await rpc.say("/permission-system reset");

  assert.equal(pi.box.read(POLICY), '{"yoloMode": true,,');
  await rpc.quit();
});

test("/permission-system lists grants and revokes them", async (t) => {
  const pi = await Pi.gated(t, ASK);
  const rpc = pi.rpc();
  await rpc.answering(bash("touch a"), "Yes, for this session");
  await rpc.answering(bash("mkdir b"), "Yes, always and everywhere");

  await rpc.say("/permission-system grants");
  const id = (await rpc.notified(/touch \*/)).match(/^(\S+) +everywhere.*mkdir \*/m)?.[1];
  await rpc.say(`/permission-system revoke ${id}`);
  await Promise.all([rpc.say("/permission-system revoke"), rpc.choose(/touch \*/)]);

  await rpc.answering(bash("touch c"), "No");
  await rpc.answering(bash("mkdir d"), "No");
  await rpc.quit();
});
