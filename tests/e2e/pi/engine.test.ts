import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { renameSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertEach } from "../support/assert.ts";
import { until } from "../support/wait.ts";
import { bash, PI, Pi, REVIEW_LOG } from "./pi.ts";
import type { Rpc } from "./rpc.ts";

const OPEN = { permission: { "*": "allow" } };

/** The processes of this sandbox's own copy of askgate. */
function engines(pi: Pi): number[] {
  const { stdout } = spawnSync("ps", ["-A", "-o", "pid=,args="], { encoding: "utf8" });
  return stdout
    .split("\n")
    .flatMap((line) => (line.includes(`${pi.box.binary} serve`) ? parseInt(line, 10) : []));
}

function signalEngine(pi: Pi, signal: NodeJS.Signals): void {
  const [pid, ...others] = engines(pi);
  assert.ok(pid && others.length === 0);
  process.kill(pid, signal);
}

function enginesGone(pi: Pi): Promise<boolean> {
  return until(
    () => "the engine to exit",
    () => engines(pi).length === 0,
  );
}

test("with the engine missing, calls and skills are blocked with a reason, and Pi exits cleanly", async (t) => {
  const pi = await Pi.gated(t, OPEN);
  pi.addSkill("open");
  renameSync(pi.box.binary, `${pi.box.binary}.moved`);
  const skill = pi.model.script();

  const { results } = await pi.print(bash("touch made"));
  const { stderr } = await pi.box.run([...PI, "-p", `/skill:open ${skill.prompt}`]);

  assertEach(results, [/askgate blocked this call.*cannot be started.*ENOENT.*askgate install pi/]);
  assert.equal(pi.box.exists("made"), false);
  assert.match(stderr, /did not load the skill/);
  assert.deepEqual(skill.requests, []);
});

test("an engine that turns up later is used, without restarting Pi", async (t) => {
  const pi = await Pi.gated(t, OPEN);
  const moved = `${pi.box.binary}.moved`;
  renameSync(pi.box.binary, moved);
  const rpc = pi.rpc();

  await rpc.notified(/will block every call/);
  await rpc.run(bash("touch before"));
  await pi.box.run([moved, "install", "pi"]);
  await rpc.run(bash("touch after"));

  assert.deepEqual(["before", "after"].filter(pi.box.exists, pi.box), ["after"]);
  await rpc.quit();
});

test("an engine that dies blocks the call that waited, and is restarted with the session's grants", async (t) => {
  const pi = await Pi.gated(t, { permission: { "*": "ask" } });
  const rpc = pi.rpc();
  await rpc.answering(bash("touch a"), "Yes, for this session");

  const script = await rpc.begin(bash("mkdir b"), bash("touch c"));
  await rpc.next("select");
  signalEngine(pi, "SIGKILL");

  assertEach(await script.done(), [/askgate blocked this call.*stopped \(SIGKILL\)/, /no output/]);
  assert.deepEqual([..."abc"].filter(pi.box.exists, pi.box), [..."ac"]);
  await rpc.quit();
});

test("a program that is no engine allows nothing", async (t) => {
  const pi = await Pi.gated(t, OPEN);
  pi.box.write(pi.box.binary, "#!/bin/sh\necho hello\nexec sleep 1000\n");

  assertEach((await pi.print(bash("touch made"))).results, [
    /askgate blocked this call.*not understood/,
  ]);
});

test("grep's results are withheld when the engine cannot check them", async (t) => {
  const pi = await Pi.gated(t, OPEN, { defaultTools: ["+grep"] });
  pi.box.write("notes", "hunter2");
  const loseEngine = `
    import { execFileSync } from "node:child_process";
    import { rmSync } from "node:fs";
    export default (pi) => pi.on("tool_result", () => {
      rmSync(${JSON.stringify(pi.box.binary)});
      const children = execFileSync("ps", ["-A", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).split("\\n");
      const engine = children.find((line) => line.includes(" " + process.pid + " ") && line.endsWith(" serve"));
      process.kill(parseInt(engine), "SIGKILL");
    });`;
  pi.box.write("~/.pi/agent/extensions/lose-engine.ts", loseEngine);

  const { results } = await pi.print({ tool: "grep", input: { pattern: "hunter" } });

  assertEach(results, [/^The tool has run, and askgate withheld these results/]);
});

test("a call too large to judge is blocked, and the next is judged", async (t) => {
  const pi = await Pi.gated(t, OPEN, { compaction: { enabled: false } });
  const huge = { tool: "write", input: { path: "huge", content: "x".repeat(17 << 20) } };

  const { results } = await pi.print(huge, bash("echo next"));

  assertEach(results, [/16 MiB/, /^next/]);
  assert.equal(pi.box.exists("huge"), false);
});

const ENDINGS: Record<string, (pi: Pi, rpc: Rpc) => Promise<unknown>> = {
  quits: (_pi, rpc) => rpc.quit(),
  "is killed": async (_pi, rpc) => rpc.child.pid && process.kill(rpc.child.pid, "SIGKILL"),
  "quits while the engine is stuck": (pi, rpc) => {
    signalEngine(pi, "SIGSTOP");
    return rpc.quit();
  },
};

for (const [name, end] of Object.entries(ENDINGS)) {
  test(`no engine is left when Pi ${name}`, async (t) => {
    const pi = await Pi.gated(t, OPEN);
    const rpc = pi.rpc();
    await rpc.run(bash("true"));
    await rpc.command("new_session");
    await rpc.run(bash("true"));
    assert.equal(engines(pi).length, 1);

    await end(pi, rpc);

    await enginesGone(pi);
  });
}

test("an engine that dies while its Pi is idle comes back by itself, and serves a subagent", async (t) => {
  const pi = await Pi.gated(t, { permission: { "*": "ask" } });
  const rpc = pi.rpc("--session-id", "parent");
  await rpc.run();
  // One that dies in its first second is left until it is needed.
  await sleep(1100);

  signalEngine(pi, "SIGKILL");
  await until(
    () => "a second start",
    () => pi.box.read(REVIEW_LOG).split("config.resolved").length === 3,
  );
  const child = pi.model.script(bash("touch made"));
  await Promise.all([
    pi.box.run([...PI, "-p", child.prompt], { PI_SUBAGENT_PARENT_SESSION: "parent" }),
    rpc.choose("Yes"),
  ]);

  assert.equal(pi.box.exists("made"), true);
  await rpc.quit();
});
