// The example links, each against a server on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { Sandbox } from "../support/sandbox.ts";
import { POLICY } from "../support/script.ts";

type Handler = (request: IncomingMessage, body: string, response: ServerResponse) => void;

/** Installs the example `name` as its header says. Gives what `askgate authorize` says of a line. */
async function start(t: TestContext, name: string, variables: string, handle: Handler) {
  const server = createServer(async (request, response) =>
    handle(request, await text(request), response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const box = new Sandbox(t);
  const source = new URL(`../../../examples/links/${name}.mts`, import.meta.url);
  box.write(`~/.config/askgate/${name}.mts`, fs.readFileSync(source, "utf8"));
  box.write(`~/.config/askgate/${name}.env`, `${name.toUpperCase()}_URL=${url}\n${variables}`);
  const command = ["node", `--env-file=${name}.env`, `${name}.mts`];
  box.write(POLICY, { authorizers: { [name]: { command } }, authorizerChain: [name] });
  return async (line: string) => (await box.askgate("authorize", "bash", line)).stdout;
}

test("the judge allows, denies, and defers when the model says anything else", async (t) => {
  const replies: Record<string, string> = {
    build: '```json\n{"kind": "allow"}\n```',
    wipe: '{"kind": "deny", "reason": "it wipes"}',
    odd: 'The call says {"kind": "allow"}',
  };
  const authorize = await start(
    t,
    "judge",
    "JUDGE_MODEL=m\nJUDGE_KEY=k",
    (request, body, response) => {
      const content = replies[body.match(/make (\w+)/)?.[1] ?? ""];
      const isRight =
        request.url === "/chat/completions" && request.headers.authorization === "Bearer k";
      response
        .writeHead(content && isRight ? 200 : 500)
        .end(JSON.stringify({ choices: [{ message: { content } }] }));
    },
  );
  assert.match(await authorize("make build"), /^allow: The approver judge/);
  assert.match(await authorize("make wipe"), /^deny: The approver judge.*it wipes/);
  assert.match(await authorize("make odd"), /nobody could be asked/);
  assert.match(await authorize("make failure"), /nobody could be asked/);
});

test("the phone allows and denies, a token works once, and silence denies", async (t) => {
  const streams = new Map<string, ServerResponse>();
  let used = "";
  const authorize = await start(
    t,
    "ntfy",
    "NTFY_TOPIC=t\nNTFY_WAIT_SECONDS=2",
    (request, body, response) => {
      if (request.method === "GET") {
        streams.set(request.url ?? "", response);
        return void response.write('{"event":"open"}\n');
      }
      const { message, actions } = JSON.parse(body);
      const [allow, deny] = actions;
      const pressed = /make yes/.test(message)
        ? allow.body
        : /make no/.test(message)
          ? deny.body
          : used;
      used ||= pressed;
      streams
        .get(`${new URL(allow.url).pathname}/json`)
        ?.write(`${JSON.stringify({ message: pressed })}\n`);
      response.end("{}");
    },
  );
  assert.match(await authorize("make yes"), /^allow: The approver ntfy/);
  assert.match(await authorize("make no"), /^deny.*refused on the phone/);
  assert.match(await authorize("make again"), /^deny.*no answer came from the phone/);
  assert.match(await authorize("git reset --hard"), /nobody could be asked/);
  assert.equal(streams.size, 3);
});
