// Installs askgate from what `scripts/release` built, as a new user would, with no Rust on PATH.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { type TestContext, test } from "node:test";
import { setting } from "../support/sandbox.ts";
import { serve } from "../support/serve.ts";
import { bash, PI, Pi, read } from "./pi.ts";

const DIST = setting("ASKGATE_DIST");

async function newUser(t: TestContext) {
  const pi = await Pi.bare(t);
  fs.rmSync(pi.box.binary);
  pi.box.env.PATH = `${path.dirname(process.execPath)}:/usr/bin:/bin`;
  const shell = async (line: string) => {
    const { code, stdout, stderr } = await pi.box.run(["sh", "-ec", line], { DIST });
    assert.equal(code, 0, `${line}\n${stdout}\n${stderr}`);
    return stdout;
  };
  return { pi, shell };
}

async function assertGated(pi: Pi): Promise<void> {
  pi.box.write(".env", "TOKEN=the-secret-itself");
  const { results } = await pi.print(read(".env"), bash("echo works"));
  assert.match(results[0] ?? "", /denied by the secrets guard/);
  assert.match(results[1] ?? "", /works/);
}

test("the README's steps gate a real agent, also after an upgrade in place", async (t) => {
  const { pi, shell } = await newUser(t);
  const readme = fs.readFileSync(new URL("../../../README.md", import.meta.url), "utf8");
  const steps = readme.match(/```sh\n(mkdir -p ~\/.local[^`]*)```/)?.[1] ?? "false";
  await shell(`cp "$DIST"/askgate-*.tar.gz .\n${steps}`);
  await assertGated(pi);
  await shell(steps.split("\n")[0] ?? "false");
  await assertGated(pi);
  assert.match(await shell("~/.local/bin/askgate check bash 'cat .env' || echo $?"), /^deny.*4$/ms);
  assert.match(pi.box.read("~/.local/share/man/man1/askgate.1"), /askgate install/);
  assert.match(pi.box.read("~/.local/share/zsh/site-functions/_askgate"), /#compdef askgate/);
  if (process.platform === "linux") {
    assert.match(await shell("ldd ~/.local/bin/askgate 2>&1 || true"), /not a dynamic|statically/);
  }
});

test("from npm, a hook names the native binary, also after an upgrade in place", async (t) => {
  const { pi, shell } = await newUser(t);
  const install = 'npm install --global --offline --prefix ~/npm "$DIST"/npm/*.tgz';
  await shell(`${install}; ~/npm/bin/askgate install pi; ~/npm/bin/askgate install codex`);
  assert.match(pi.box.read("~/.codex/hooks.json"), /askgate-\w+-\w+\/bin\/askgate hook codex/);
  await shell(install);
  await assertGated(pi);
  assert.match(await shell("~/npm/bin/askgate check bash 'cat .env' || echo $?"), /^deny.*4$/ms);
});

test("`pi install npm:askgate` is all that Pi needs", async (t) => {
  const { pi, shell } = await newUser(t);
  const packages = new Map<string, { file: string; manifest: { name: string; version: string } }>();
  for (const file of fs.readdirSync(`${DIST}/npm`)) {
    const manifest = JSON.parse(await shell(`tar -xzOf "$DIST/npm/${file}" package/package.json`));
    packages.set(`/${manifest.name}`, { file, manifest });
  }
  const registry: string = await serve(t, (url) => {
    const { file, manifest } = packages.get(url) ?? {};
    if (!manifest) return fs.readFileSync(`${DIST}/npm/${path.basename(url)}`);
    const versions = {
      [manifest.version]: { ...manifest, dist: { tarball: `${registry}/${file}` } },
    };
    return JSON.stringify({
      name: manifest.name,
      "dist-tags": { latest: manifest.version },
      versions,
    });
  });
  pi.box.write("~/.npmrc", `registry=${registry}\naudit=false\nupdate-notifier=false\n`);
  await shell(`${PI.join(" ")} install npm:askgate`);
  await assertGated(pi);
  const askgate = "~/.pi/agent/npm/node_modules/.bin/askgate";
  assert.match(await shell(`${askgate} install pi; ${askgate} doctor pi`), /already installed/);
});
