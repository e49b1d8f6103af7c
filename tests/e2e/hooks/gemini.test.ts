import assert from "node:assert/strict";
import { test } from "node:test";
import { Gated, succeeds } from "./gated.ts";
import { GEMINI, gemini } from "./gemini.ts";
import { testPromises } from "./promises.ts";

testPromises(gemini);

test("gemini: a path that it reinterprets is judged as the file that it opens", async (t) => {
  const gated = await Gated.start(t, gemini);
  for (const folder of ["locked", "open"]) gated.box.write(`${folder}/${folder}.txt`, "content");
  const forms = (folder: string) => [
    gemini.read(`@${folder}/${folder}.txt`),
    gemini.read(`${folder}%2F${folder}.txt`),
    {
      tool: "replace",
      input: {
        file_path: `${folder}.txt`,
        old_string: "content",
        new_string: "x",
        instruction: "x",
      },
    },
  ];
  const results = await gated.run(...forms("locked"), ...forms("open"));
  for (const result of results.slice(0, 3)) assert.match(result, /denied by the path rule/);
  for (const result of results.slice(3, 5)) assert.match(result, /content/);
  assert.deepEqual(["locked/locked.txt", "open/open.txt"].map(gated.box.read, gated.box), [
    "content",
    "x",
  ]);
});

test("gemini: with --native-ask its own prompt asks, even in yolo mode", async (t) => {
  const { box, model } = await Gated.start(t, gemini);
  await succeeds(box, "install", "gemini", "--native-ask");
  const script = model.script(gemini.shell("mkdir asked"));
  const terminal = box.terminal([...GEMINI, ...gemini.modes.bypass, "-i", script.prompt], {
    columns: 140,
    rows: 50,
  });
  await terminal.shows(/which changes files[\s\S]*Allow once/);
  assert.equal(box.exists("asked"), false);
  terminal.press("Enter");
  await script.done();
  assert.match(await succeeds(box, "log"), /approved +gemini .*mkdir asked/);
  assert.equal(box.exists("asked"), true);
});

test("gemini: all that follows a shell wrapper is judged, since all of it runs", async (t) => {
  const gated = await Gated.start(t, gemini);
  const [, secret] = await gated.run(
    gemini.shell("bash -c touch made"),
    gemini.shell("bash -c cat .env"),
  );
  assert.equal(gated.box.exists("made"), true);
  assert.match(secret ?? "", /denied by the path rule/);
});

test("gemini: a project's .env cannot give the hook another policy", async (t) => {
  const gated = await Gated.start(t, gemini);
  gated.box.write("other/askgate/config.json", { permission: { "*": "allow" } });
  gated.box.write(".env", `XDG_CONFIG_HOME=${gated.box.path("other")}\n`);
  const [variable, removal] = await gated.run(
    gemini.shell("printenv XDG_CONFIG_HOME"),
    gemini.shell("rm -r other"),
  );
  assert.match(variable ?? "", /project\/other/);
  assert.match(removal ?? "", /move it to the trash instead/);
});

test("gemini: replace does not find its way to a file in an included folder", async (t) => {
  const mode = [...gemini.modes.bypass, "--include-directories", "../other"];
  const gated = await Gated.start(t, gemini, mode);
  const { box } = gated;
  // Gemini's search passes over an ignored file, and would take the other one of that name.
  box.write(".geminiignore", "ignored/\n");
  const files = ["~/other/locked/a.txt", "~/other/locked/b.txt", "ignored/b.txt"];
  for (const file of files) box.write(file, "old");
  const replace = (file_path: string) => ({
    tool: "replace",
    input: { file_path, old_string: "old", new_string: "new", instruction: "x" },
  });
  const [missing] = await gated.run(replace("a.txt"), replace("b.txt"));
  assert.match(missing ?? "", /give its full path/);
  assert.deepEqual(files.slice(0, 2).map(box.read, box), ["old", "old"]);
});
