// A link that sends an ask to your phone through ntfy, with buttons to allow and to deny it.
//
//   "authorizers": {
//     "phone": { "command": ["node", "--env-file=ntfy.env", "ntfy.mts"], "timeoutMs": 130000 }
//   },
//   "authorizerChain": ["phone"]
//
// ntfy.env sets NTFY_URL and NTFY_TOPIC, and perhaps NTFY_TOKEN and NTFY_WAIT_SECONDS (120). Keep the
// wait below timeoutMs. Whoever can read the topic can approve, so make its name long and random, or
// use a server with access control. That server must let anyone write to the topics TOPIC-*.

import { randomBytes } from "node:crypto";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";

interface Request {
  message: string;
  mayAllow: boolean;
}

/** ntfy turns a longer message into an attachment, and nobody should approve what they cannot see. */
const LONGEST_MESSAGE = 4000;

const { NTFY_URL, NTFY_TOPIC: topic, NTFY_TOKEN, NTFY_WAIT_SECONDS = "120" } = process.env;
const url = NTFY_URL?.replace(/\/$/, "");
const headers = NTFY_TOKEN ? { authorization: `Bearer ${NTFY_TOKEN}` } : undefined;
const signal = AbortSignal.timeout(Number(NTFY_WAIT_SECONDS) * 1000);

async function ask(): Promise<object> {
  if (!url || !topic) throw new Error("NTFY_URL or NTFY_TOPIC is not set");
  const { message, mayAllow } = (await json(process.stdin)) as Request;
  if (!mayAllow) throw new Error("authorizerTrust does not let this link allow it");
  if (Buffer.byteLength(message) > LONGEST_MESSAGE) throw new Error("it is too long for a phone");
  // Both are made for this ask, so no answer can be used twice.
  const replies = `${url}/${topic.slice(0, 40)}-${randomBytes(8).toString("hex")}`;
  const token = randomBytes(16).toString("hex");
  const button = (label: string) => ({
    action: "http",
    label,
    url: replies,
    body: `${label} ${token}`,
    clear: true,
  });
  const actions = [button("Allow"), button("Deny")];
  const stream = await fetch(`${replies}/json`, { headers, signal });
  if (!stream.ok || !stream.body) throw new Error(`ntfy answered ${stream.status}`);
  const body = JSON.stringify({ topic, title: "askgate", message, actions });
  const sent = await fetch(url, { method: "POST", headers, body, signal });
  if (!sent.ok) throw new Error(`ntfy answered ${sent.status}`);
  for await (const line of createInterface(Readable.from(stream.body))) {
    const answer = JSON.parse(line).message;
    if (answer === `Allow ${token}`) return { kind: "allow" };
    if (answer === `Deny ${token}`) return { kind: "deny", reason: "refused on the phone" };
  }
  throw new Error("ntfy closed the connection");
}

const answer = await ask().catch((error) =>
  signal.aborted
    ? { kind: "deny", reason: "no answer came from the phone in time" }
    : { kind: "defer", reason: `${error}` },
);
process.stdout.write(`${JSON.stringify(answer)}\n`, () => process.exit());
