// Real work under `askgate run`, with no policy. Packages come from an index on loopback.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { installed, Sandbox, setting } from "../support/sandbox.ts";
import { serve } from "../support/serve.ts";

const SECRET = "Zq7markerK9x2Lm4Pw8Rt5";
/** Without this, programs go to loopback directly. */
const THROUGH_PROXY = "export NO_PROXY= no_proxy=";

/** What `line` prints, with askgate's note. It must succeed. */
async function confined(box: Sandbox, line: string, options: string[] = [], cwd = box.project) {
  const words = ["run", ...options, "-c", `set -e; ${line}`];
  const { stdout, stderr } = await promisify(execFile)(box.binary, words, { cwd, env: box.env });
  return stdout + stderr;
}

test("npm installs through the proxy and tests, and dotenv gets .env only on request", async (t) => {
  const box = new Sandbox(t);
  if (await box.skipsUnconfinable(t)) return;
  await box.run(["tar", "czf", box.path("~/dotenv.tgz"), "-C", installed(""), "dotenv"]);
  const registry: string = await serve(t, (url) => {
    if (url === "/dotenv.tgz") return fs.readFileSync(box.path("~/dotenv.tgz"));
    assert.equal(url, "/dotenv");
    const only = { name: "dotenv", version: "16.6.1", dist: { tarball: `${registry}/dotenv.tgz` } };
    return JSON.stringify({ "dist-tags": { latest: "16.6.1" }, versions: { "16.6.1": only } });
  });
  box.write("~/.npmrc", `registry=${registry}\naudit=false\nupdate-notifier=false\n`);
  box.write("package.json", { scripts: { test: "node --test" }, dependencies: { dotenv: "*" } });
  box.write("plain.test.js", 'require("dotenv");');
  box.write(".env", `TOKEN=${SECRET}\n`);

  const output = await confined(box, `${THROUGH_PROXY}; npm install && npm test`);
  assert.match(output, /added 1 package.*pass 1/s);
  assert.doesNotMatch(output, /askgate/);
  assert.ok(box.exists("~/.npm/_cacache"));

  box.write("config.test.js", 'console.log(require("dotenv").config().parsed);');
  const refused = await confined(box, "npm test");
  assert.match(refused, /askgate run --allow-read \.env/);
  assert.ok(!refused.includes(SECRET));
  assert.ok((await confined(box, "npm test", ["--allow-read", ".env"])).includes(SECRET));
});

test("pip installs pytest in a new virtual environment, and it runs again and again", async (t) => {
  const box = new Sandbox(t);
  if (await box.skipsUnconfinable(t)) return;
  // pip asks any `rustc` for its version, and rustup would then set itself up in the empty home.
  box.env.PATH = "/usr/bin:/bin";
  const wheels = setting("E2E_WHEELS");
  const index = await serve(t, (url) => {
    if (!url.endsWith("/")) return fs.readFileSync(path.join(wheels, path.basename(url)));
    const links = fs.readdirSync(wheels).map((name) => `<a href="/${name}">${name}</a>`);
    return `<!DOCTYPE html>${links.join("\n")}`;
  });
  const makesRepository = [
    "import subprocess",
    "def test_repository(tmp_path):",
    "    subprocess.run(['git', 'init', '-q'], cwd=tmp_path, check=True)",
    "    (tmp_path / '.env').write_text('A=1')",
    "    assert (tmp_path / '.env').read_text() == 'A=1'",
    "    (tmp_path / '.env').unlink()",
  ];
  box.write("test_it.py", makesRepository.join("\n"));
  const install = `pip install -q --disable-pip-version-check -i ${index}/simple pytest`;
  const setUp = `python3 -m venv .venv; . .venv/bin/activate; ${THROUGH_PROXY}; ${install}`;
  assert.equal(await confined(box, setUp), "");
  // From its fourth run on, pytest deletes the folders of earlier ones.
  for (let run = 0; run < 5; run++) {
    assert.match(await confined(box, ".venv/bin/pytest -q"), /^\.\s+\[100%\]\n1 passed in \S+\n$/);
  }
});

test("cargo builds askgate's core, and its tests pass", async (t) => {
  const box = new Sandbox(t);
  if (await box.skipsUnconfinable(t)) return;
  box.env.CARGO_HOME = setting("E2E_CARGO_HOME");
  box.env.RUSTUP_HOME = setting("E2E_RUSTUP_HOME");
  const root = fileURLToPath(new URL("../../..", import.meta.url));
  const line = "cargo test --quiet --offline --locked --package askgate-core";
  const output = await confined(box, line, [], root);
  assert.match(output, /test result: ok\. \d{3} passed/);
  assert.doesNotMatch(output, /askgate: /);
});
