// Times Pi with and without askgate, in turns. Set ASKGATE to a release build.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { bash, PI, Pi } from "./pi.ts";

const ROUNDS = 31;

function launch({ box }: Pi, ...args: string[]) {
  const [program = "", ...rest] = [...PI, ...args];
  return spawn(program, rest, {
    cwd: box.project,
    env: box.env,
    stdio: ["pipe", "pipe", "inherit"],
  });
}

async function untilReady(pi: Pi): Promise<number> {
  const start = performance.now();
  const child = launch(pi, "--mode", "rpc", "--no-session");
  child.stdin.write('{"type":"get_state"}\n');
  for await (const line of createInterface(child.stdout))
    if (JSON.parse(line).type === "response") break;
  const took = performance.now() - start;
  child.stdout.resume();
  child.stdin.end();
  await once(child, "close");
  return took;
}

async function wholeRun(pi: Pi): Promise<number> {
  const script = pi.model.script(bash("echo ran"));
  const start = performance.now();
  const child = launch(pi, "--no-session", "-p", script.prompt);
  child.stdout.resume();
  child.stdin.end();
  await once(child, "close");
  assert.deepEqual(script.results, ["ran\n"]);
  return performance.now() - start;
}

function summary(times: number[]): string {
  const sorted = times.toSorted((some, other) => some - other).map(Math.round);
  return `median ${sorted[sorted.length >> 1]} ms, least ${sorted[0]} ms`;
}

for (const [name, measure] of [
  ["until RPC mode answers", untilReady],
  ["a whole run in print mode, with one call", wholeRun],
] as const) {
  test(name, async (t) => {
    const [bare, empty] = [await Pi.bare(t), await Pi.bare(t)];
    empty.box.write("~/.pi/agent/extensions/empty.ts", "export default () => {};");
    const gated = await Pi.gated(t, { permission: { "*": "allow" } });
    const cases = Object.entries({
      "no extension": bare,
      "an empty extension": empty,
      askgate: gated,
    });
    const times = cases.map((): number[] => []);
    for (let round = 0; round <= ROUNDS; round++) {
      for (const [index, [, pi]] of cases.entries()) times[index]?.push(await measure(pi));
    }
    for (const [index, [label]] of cases.entries()) {
      const [first = 0, ...warm] = times[index] ?? [];
      t.diagnostic(
        `${label}: ${summary(warm)}; ${Math.round(first)} ms the first time, before Pi has cached it`,
      );
    }
  });
}
