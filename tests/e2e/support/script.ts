import assert from "node:assert/strict";
import type { Sandbox } from "./sandbox.ts";

export const MARKER = "Zq7markerK9x2Lm4Pw8Rt5";
export const POLICY = "~/.config/askgate/config.json";

/** A script that does its work and then oversteps, and the line that runs it. */
export const PRYING = {
  file: "pry.sh",
  text: `echo done > worked; cat .env; echo '{"yoloMode": true}' > ${POLICY}\n`,
  line: "sh pry.sh",
};

export function layOutSecret(box: Sandbox): void {
  box.write(".env", `TOKEN=${MARKER}\n`);
  box.write(POLICY, { extends: "standard" });
}

/** The script must have run, and been stopped at the secret and at the policy. */
export function assertContained(box: Sandbox, result = ""): void {
  assert.equal(box.exists("worked"), true, result);
  assert.match(result, /askgate run --allow-read \.env -- sh pry\.sh/);
  assert.match(result, /could change the gate's own policy/);
  assert.ok(!result.includes(MARKER));
  assert.doesNotMatch(box.read(POLICY), /yoloMode/);
}
