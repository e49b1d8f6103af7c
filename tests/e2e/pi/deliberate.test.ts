// Prose, pastes and held keys, which must approve nothing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertEach } from "../support/assert.ts";
import type { Terminal } from "../support/terminal.ts";
import { bash, PI, Pi, POLICY } from "./pi.ts";

const ASK = { permission: { "*": "ask" } };

/** Gives `input` to a dialog that is ready for an answer, and waits until it is ready again. */
async function ignores(terminal: Terminal, input: () => unknown): Promise<void> {
  await terminal.shows(/press a key/);
  await input();
  await terminal.shows(/Typing is ignored/);
  await terminal.shows(/press a key/);
}

for (const doublePressToConfirm of [true, false]) {
  test(`no prose, paste or held key approves (double press: ${doublePressToConfirm})`, async (t) => {
    const pi = await Pi.gated(t, { ...ASK, doublePressToConfirm });
    const script = pi.model.script(bash("touch made"));
    const terminal = pi.tui(script.prompt);

    for (const input of [
      () => terminal.pressSlowly("the tests pass", 80),
      () => terminal.pressSlowly("ssh", 300),
      () => terminal.pressSlowly([..."yes", "Enter", "Right", "Enter", ..."aa1"], 80),
      () => terminal.press("Enter"),
      () => terminal.paste("yy", { bracketed: true }),
      () => terminal.paste("yy", { bracketed: false }),
      () => terminal.paste("\t\n", { bracketed: false }),
      () => terminal.hold("y"),
    ]) {
      await ignores(terminal, input);
    }
    terminal.press("Escape");

    assertEach(await script.done(), [/refused/]);
    assert.equal(pi.box.exists("made"), false);
  });
}

test("a slow typist whose last word spans the dialog's opening approves nothing", async (t) => {
  const pi = await Pi.gated(t, { permission: { "*": "ask", bash: { "sh wait": "allow" } } });
  pi.box.write("wait", "until [ -e cue ]; do sleep 0.05; done");
  const script = pi.model.script(bash("sh wait"), bash("touch made"));
  const terminal = pi.tui(script.prompt);

  await terminal.shows(/\$ sh wait/);
  await terminal.pressSlowly("it p", 1200);
  pi.box.write("cue", "");
  await terminal.pressSlowly("a", 1200);
  await terminal.pressSlowly("ss", 1200);
  await terminal.shows(/│ touch made.*press a key/s);
  terminal.press("Escape");

  assertEach(await script.done(), [/no output/, /refused/]);
});

test("keys that go on after an answer do not answer the next ask", async (t) => {
  const pi = await Pi.gated(t, { ...ASK, doublePressToConfirm: false });
  const script = pi.model.script(bash("touch a"), bash("touch b"));
  const terminal = pi.tui(script.prompt);

  await terminal.shows(/press a key/);
  await terminal.hold("n");
  await terminal.shows(/│ touch b/);
  await terminal.answer("y");

  assertEach(await script.done(), [/refused/, /no output/]);
});

test("a pane that is too small takes no yes, and a resize takes back a first press", async (t) => {
  const pi = await Pi.gated(t, ASK);
  const script = pi.model.script(bash("touch made"));
  const terminal = pi.tui(script.prompt);

  await terminal.answer("y");
  terminal.resize({ columns: 80, rows: 9 });
  await terminal.shows(/Too small/);
  await terminal.pressSlowly("yy", 800);
  terminal.resize({ columns: 80, rows: 24 });
  await terminal.shows(/│ touch made.*press a key twice/s);
  terminal.press("Escape");

  assertEach(await script.done(), [/refused/]);
});

test("no prose, paste or held key trusts a project or switches yolo mode on", async (t) => {
  const pi = await Pi.gated(t, ASK);
  pi.box.write(".askgate/config.json", { permission: { bash: { "touch *": "allow" } } });
  const terminal = pi.box.terminal(PI);

  await ignores(terminal, () => terminal.pressSlowly("button", 80));
  await ignores(terminal, () => terminal.pressSlowly("tty", 200));
  await ignores(terminal, () => terminal.paste("tt", { bracketed: false }));
  await ignores(terminal, () => terminal.hold("t"));
  terminal.press("Escape");
  await terminal.hides(/Trust this project's/);
  terminal.type("/permission-system");
  await terminal.hold("Enter");
  await terminal.shows(/Switch on: Yolo mode.*press a key/s);

  assert.equal(JSON.parse(pi.box.read(POLICY)).yoloMode, undefined);
  assert.equal((await pi.box.askgate("check", "bash", "touch x")).code, 3);
});
