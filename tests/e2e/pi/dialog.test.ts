import assert from "node:assert/strict";
import { test } from "node:test";
import { assertEach } from "../support/assert.ts";
import { until } from "../support/wait.ts";
import { bash, PI, Pi, POLICY, read } from "./pi.ts";

const ASK = { permission: { "*": "ask" } };

test("each key gives its answer when it is pressed twice", async (t) => {
  const pi = await Pi.gated(t, ASK);
  const commands = [
    "touch y",
    "touch n",
    "touch r",
    "touch esc",
    "touch s",
    "touch granted",
    "mkdir a",
  ];
  const script = pi.model.script(...commands.map(bash));
  const terminal = pi.tui(script.prompt);

  await terminal.shows(/│ touch y\n.*Needs approval.*touch \*.*\[y\] yes/s);
  await terminal.answer("y");
  await terminal.shows(/Press y again/);
  assert.equal(pi.box.exists("y"), false);
  terminal.press("y");
  await terminal.shows(/│ touch n/);
  await terminal.answer("n", "n");
  await terminal.shows(/│ touch r/);
  await terminal.answer("r", "r");
  await terminal.shows(/Reason:/);
  terminal.type("yy, not today");
  terminal.press("Enter");
  await terminal.shows(/│ touch esc/);
  terminal.press("Escape");
  await terminal.shows(/│ touch s/);
  await terminal.answer("s", "s");
  await terminal.shows(/│ mkdir a/);
  await terminal.answer("a", "a");
  await terminal.shows(/\[1\] in this project +\[2\] everywhere/);
  await terminal.answer("2");

  const [ran, refused] = [/no output/, /refused/];
  assertEach(await script.done(), [ran, refused, /refused.*yy, not today/, refused, ran, ran, ran]);
  assert.deepEqual(["y", "n", "r", "esc", "s", "granted", "a"].filter(pi.box.exists, pi.box), [
    "y",
    "s",
    "granted",
    "a",
  ]);
  assert.match((await pi.box.askgate("grants", "list")).stdout, /mkdir \*.*everywhere/);
});

test("what is remembered can be edited first", async (t) => {
  const pi = await Pi.gated(t, ASK);
  const script = pi.model.script(...["touch a", "touch ab", "touch b"].map(bash));
  const terminal = pi.tui(script.prompt);

  await terminal.shows(/│ touch a\n.*\[e\] edit/s);
  await terminal.answer("e", "e");
  await terminal.shows(/Remember: touch \*/);
  terminal.press("BSpace");
  terminal.type("a*");
  terminal.press("Enter");
  await terminal.shows(/bash: touch a\*/);
  await terminal.answer("s", "s");
  await terminal.shows(/│ touch b/);
  await terminal.answer("n", "n");

  await script.done();
  assert.deepEqual(["a", "ab", "b"].filter(pi.box.exists, pi.box), ["a", "ab"]);
});

test("keys can be remapped and pressed once, and notifications never hold the command", async (t) => {
  const pi = await Pi.gated(t, {
    ...ASK,
    doublePressToConfirm: false,
    permissionDialogKeys: { approve: "j", deny: "k" },
    promptNotifications: ["bell", "osc9", "osc777"],
  });
  const script = pi.model.script(bash("touch refused"), bash("touch approved"));
  const terminal = pi.box.terminal(PI);
  terminal.tmux("pipe-pane", `cat > '${pi.box.path("raw")}'`);
  await terminal.shows(/escape interrupt/);
  terminal.type(script.prompt);
  terminal.press("Enter");

  await terminal.shows(/│ touch refused.*\[j\] yes.*\[k\] no/s);
  await terminal.answer("k");
  await terminal.shows(/│ touch approved/);
  await terminal.answer("j");
  await script.done();

  assert.deepEqual(["refused", "approved"].filter(pi.box.exists, pi.box), ["approved"]);
  const alerts =
    "\x07\x1b]9;Pi is waiting for your permission\x07\x1b]777;notify;Pi;Waiting for your permission\x07";
  await until(
    () => "an alert for each prompt",
    () => pi.box.read("raw").split(alerts).length === 3,
  );
});

test("b grants a folder for reading and writing, and /reload ends the grant", async (t) => {
  const pi = await Pi.gated(t, { permission: { "*": "allow", external_directory: "ask" } });
  const write = (path: string) => ({ tool: "write", input: { path, content: "" } });
  const script = pi.model.script(read(pi.box.write("~/data/a", "")), write("~/data/b"));
  const terminal = pi.tui(script.prompt);

  await terminal.shows(/external_directory \(read\).*\[b\] session, read\+write/s);
  await terminal.answer("b", "b");
  await terminal.shows(/^ done/m);
  assert.equal(pi.box.exists("~/data/b"), true);

  terminal.type("/reload");
  terminal.press("Enter");
  await terminal.shows(/Reloaded/);
  terminal.type(pi.model.script(write("~/data/c")).prompt);
  terminal.press("Enter");
  await terminal.shows(/Permission Required.*external_directory \(read and write\)/s);
});

test("the arrows and Enter answer without the letters", async (t) => {
  const pi = await Pi.gated(t, ASK);
  const script = pi.model.script(bash("touch chosen"));
  const terminal = pi.tui(script.prompt);

  await terminal.answer("Right", "Enter");

  assertEach(await script.done(), [/no output/]);
});

test("a grant covers one MCP tool, and the whole server is a second choice", async (t) => {
  const pi = await Pi.gated(t, ASK);
  pi.addMcpServer("my-fs", "direct");
  const call = (name: string) => ({ tool: `mcp__my_fs__${name}`, input: {} });
  const script = pi.model.script(...["get_file", "get_file", "put_file", "drop_table"].map(call));
  const terminal = pi.tui(script.prompt);

  await terminal.shows(/exactly my_fs:get_file.*my_fs:\*.*\[w\] whole server/s);
  await terminal.answer("s", "s");
  await terminal.shows(/exactly my_fs:put_file/);
  await terminal.answer("w", "w", "1");

  assertEach(await script.done(), [/ran get/, /ran get/, /ran put/, /ran drop/]);
});

for (const [tuiMode, columns, rows] of [
  ["fullscreen", 80, 24],
  ["regular", 80, 24],
  ["fullscreen", 40, 16],
] as const) {
  test(`a huge command fits ${columns}x${rows} in ${tuiMode} mode, and all of it can be seen`, async (t) => {
    const pi = await Pi.gated(t, ASK, { tuiMode });
    const middle = Array.from(
      { length: 300 },
      (_, line) => `tool${line} 日本語 ${"x".repeat(line)}`,
    );
    const script = pi.model.script(
      bash(["echo '\x1b[2Jfirst'", ...middle, `last ${"y".repeat(200_000)}`].join("\n")),
    );
    const terminal = pi.tui(script.prompt, { columns, rows });

    await terminal.shows(
      /Permission Required.*… rows 1-\d+ of \d{4}.*\[y\] yes.*\[r\] no, with a reason/s,
    );
    await terminal.shows(/│ echo '\\u\{1b\}\[2Jfirst'/);
    if (rows >= 24) await terminal.shows(/Needs approval/);
    terminal.press("Down");
    await terminal.shows(/… rows 2-/);
    terminal.press("End");
    await terminal.shows(/Permission Required.*… rows \d+-(\d+) of \1\b.*\[y\] yes/s);
    await terminal.answer("n", "n");

    assertEach(await script.done(), [/refused/]);
  });
}

test("a prompt that nobody answers closes, and the call is denied", async (t) => {
  const pi = await Pi.gated(t, { ...ASK, promptTimeoutMs: 1000 });
  const script = pi.model.script(bash("touch made"));
  const terminal = pi.tui(script.prompt);

  assertEach(await script.done(), [/nobody/]);
  await terminal.shows(/done/);
  await terminal.hides(/Permission Required/);
  assert.equal(pi.box.exists("made"), false);
});

test("abort closes the dialog", async (t) => {
  const pi = await Pi.gated(t, ASK);
  const abortOnCue = `
    import { existsSync } from "node:fs";
    export default (pi) => pi.on("agent_start", (_, ctx) => {
      setInterval(() => existsSync("cue") && ctx.abort(), 50).unref();
    });`;
  pi.box.write("~/.pi/agent/extensions/abort.ts", abortOnCue);
  const terminal = pi.tui(pi.model.script(bash("touch made")).prompt);

  await terminal.shows(/Permission Required/);
  pi.box.write("cue", "");
  await terminal.hides(/Permission Required/);
  terminal.type("yy typed");

  await terminal.shows(/yy typed/);
  assert.equal(pi.box.exists("made"), false);
});

test("a subagent's ask is answered in the parent's dialog", async (t) => {
  const pi = await Pi.gated(t, { permission: { "*": "ask", subagent: "allow" } });
  pi.addExtension("subagents");
  const child = pi.model.script(bash("touch a"), bash("touch b"));
  const parent = pi.model.script({
    tool: "subagent",
    input: { task: child.prompt, kind: "subprocess" },
  });
  const terminal = pi.tui(parent.prompt);

  await terminal.shows(/Permission Required \(Subagent\).*│ touch a.*agent helper/s);
  await terminal.answer("s", "s");
  await terminal.shows(/\[1\] this subagent +\[2\] the whole session/);
  await terminal.answer("1");
  await parent.done();

  assert.deepEqual(["a", "b"].map(pi.box.exists, pi.box), [true, true]);
});

test("trust is given and yolo mode switched on from the terminal, and the footer shows it", async (t) => {
  const pi = await Pi.gated(t, ASK);
  pi.box.write(".askgate/config.json", { permission: { bash: { "touch *": "allow" } } });
  const terminal = pi.box.terminal(PI);

  await terminal.shows(/Trust this project's permission policy\?.*touch \*/s);
  await terminal.answer("t", "t");
  await terminal.hides(/Trust this project's/);
  terminal.type("/permission-system");
  terminal.press("Enter");
  await terminal.shows(/\[off\] Yolo mode/);
  terminal.press("Enter");
  await terminal.shows(/Switch on: Yolo mode/);
  await terminal.answer("y", "y");
  await terminal.shows(/\[on\] +Yolo mode.*\nyolo/s);

  assert.equal(JSON.parse(pi.box.read(POLICY)).yoloMode, true);
  assert.match(
    (await pi.box.askgate("explain", "bash", "touch x")).stdout,
    /\.askgate\/config\.json/,
  );
});
