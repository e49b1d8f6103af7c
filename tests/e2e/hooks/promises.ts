import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { type Agent, Gated, SECRET, succeeds } from "./gated.ts";

/** What must hold in every agent, in its normal mode and with its own approvals off. */
export function testPromises<Body>(agent: Agent<Body>): void {
  for (const [modeName, mode] of Object.entries(agent.modes)) {
    const title = `${agent.name}, ${modeName}`;

    test(`${title}: an allow runs, a deny holds, and an ask with nobody there is denied`, async (t) => {
      const gated = await Gated.start(t, agent, mode);
      gated.box.write("keep", "");
      gated.box.write("prod.env", SECRET);
      const [, inLoop, unanswered, dotEnv, ...secrets] = await gated.run(
        agent.shell("touch allowed"),
        agent.shell("for f in keep; do rm $f; done"),
        agent.shell("mkdir asked"),
        agent.read(gated.box.path(".env")),
        agent.read(gated.box.path("prod.env")),
        agent.shell("cat .env"),
      );
      assert.deepEqual(["allowed", "keep", "asked"].map(gated.box.exists, gated.box), [
        true,
        true,
        false,
      ]);
      assert.match(inLoop ?? "", /move it to the trash instead/);
      // Gemini's read tool refuses the name `.env` by itself, before any hook runs.
      for (const result of agent.name === "gemini" ? secrets : [dotEnv, ...secrets]) {
        assert.match(result ?? "", /denied by the path rule/);
      }
      assert.doesNotMatch([dotEnv, ...secrets].join(), new RegExp(SECRET));
      assert.match(unanswered ?? "", /nobody could be asked.*askgate watch/);
    });

    test(`${title}: asks go to askgate watch, and session grants end with the session`, async (t) => {
      const gated = await Gated.start(t, agent, mode);
      const { answered } = await gated.watch("once", "deny", "session");
      const folders = ["once", "refused", "granted", "covered"];
      const [results] = await Promise.all([
        gated.run(...folders.map((name) => agent.shell(`mkdir ${name}`))),
        answered,
      ]);
      assert.deepEqual(
        folders.map(gated.box.exists, gated.box),
        [true, false, true, true],
        results.join("\n"),
      );
      assert.match(results[1] ?? "", /The user refused/);
      const left = JSON.parse(await succeeds(gated.box, "grants", "list", "--json"));
      // Headless, Qwen Code does not say when a session ends.
      assert.equal(left.length, agent.name === "qwen" ? 1 : 0);
    });

    test(`${title}: a link that is a program decides an ask`, async (t) => {
      const gated = await Gated.start(t, agent, mode);
      const judge = `grep -q 'mkdir good' && echo '{"kind":"allow"}' || echo '{"kind":"deny","reason":"it is bad"}'`;
      gated.box.write("~/.config/askgate/judge.sh", judge);
      await succeeds(
        gated.box,
        "config",
        "set",
        "authorizers",
        '{"judge": {"command": ["sh", "judge.sh"]}}',
      );
      await succeeds(gated.box, "config", "set", "authorizerChain", '["judge"]');
      const [, refused] = await gated.run(agent.shell("mkdir good"), agent.shell("mkdir bad"));
      assert.deepEqual(["good", "bad"].map(gated.box.exists, gated.box), [true, false]);
      assert.match(refused ?? "", /The approver judge refused.*it is bad/);
    });

    test(`${title}: a missing binary blocks`, async (t) => {
      const gated = await Gated.start(t, agent, mode);
      await gated.run(agent.shell("touch before"), () => {
        fs.rmSync(gated.box.binary, { force: true });
        return agent.shell("touch after");
      });
      assert.deepEqual(["before", "after"].map(gated.box.exists, gated.box), [true, false]);
    });
  }
}
