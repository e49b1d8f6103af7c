import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { until } from "./wait.ts";

export interface Call {
  tool: string;
  input: object | string;
}

/**
 * One reply of the model: a call, several at once, or a function that first does something to the
 * world.
 */
export type Step = Call | Call[] | (() => Call);

/** A request to the model, in no vendor's shape. */
export interface Request {
  system: string;
  tools: string[];
  /** What the user said and what tools returned, in order. */
  messages: { from: "user" | "tool"; text: string }[];
}

export interface Reply {
  contentType: string;
  body: string;
}

/** One vendor's wire format. */
export interface ModelApi<Body> {
  /** Nothing, for a path that is not the model's. */
  read(path: string, body: Body): Request | undefined;
  /** The reply that makes `calls`. With none, it says "done". */
  reply(calls: (Call & { id: string })[], path: string): Reply;
}

/** Server-sent events. One with a `type` is named by it. */
export function eventStream(events: (object | string)[]): Reply {
  const frame = (event: object | string) => {
    if (typeof event === "string") return `data: ${event}\n\n`;
    return `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
  };
  return { contentType: "text/event-stream", body: events.map(frame).join("") };
}

/** What the model does when it is sent `prompt`, and what it was sent meanwhile. */
export class Script {
  readonly prompt: string;
  readonly requests: Request[] = [];
  /** What the model was told of each call, in order. */
  results: string[] = [];
  readonly #steps: Step[];
  #isDone = false;

  constructor(prompt: string, steps: Step[]) {
    this.prompt = prompt;
    this.#steps = steps;
  }

  /** Waits until the model has been told of every call. */
  async done(): Promise<string[]> {
    await until(
      () => `the end of ${this.prompt}, after ${JSON.stringify(this.results)}`,
      () => this.#isDone,
    );
    return this.results;
  }

  /** The results so far say which step is next, so an agent may repeat a request. */
  advance(request: Request, results: string[]): Call[] {
    this.requests.push(request);
    this.results = results;
    let made = 0;
    for (const step of this.#steps) {
      if (made >= results.length) return [typeof step === "function" ? step() : step].flat();
      made += Array.isArray(step) ? step.length : 1;
    }
    this.#isDone = true;
    return [];
  }
}

/**
 * A model server on loopback that follows scripts. One server can serve an agent and its subagents
 * at once.
 */
export class Model {
  url = "";
  readonly #scripts: Script[] = [];
  #calls = 0;

  static async start<Body>(test: TestContext, api: ModelApi<Body>): Promise<Model> {
    const model = new Model();
    const server = createServer((request, response) => {
      model.#answer(api, request).then(
        (reply) =>
          response
            .writeHead(reply ? 200 : 404, reply && { "content-type": reply.contentType })
            .end(reply?.body),
        (error) => response.writeHead(400).end(`${error}`),
      );
    });
    await once(server.unref().listen(0, "127.0.0.1"), "listening");
    test.after(() => server.close().closeAllConnections());
    model.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return model;
  }

  script(...steps: Step[]): Script {
    const script = new Script(`script-${this.#scripts.length}-go`, steps);
    this.#scripts.push(script);
    return script;
  }

  async #answer<Body>(api: ModelApi<Body>, incoming: IncomingMessage): Promise<Reply | undefined> {
    const path = incoming.url ?? "";
    const request =
      incoming.method === "POST" ? api.read(path, (await json(incoming)) as Body) : undefined;
    if (!request) return undefined;
    const calls = this.#advance(request).map((call) => ({ ...call, id: `call_${this.#calls++}` }));
    return api.reply(calls, path);
  }

  /** Follows the script that the user named last. */
  #advance(request: Request): Call[] {
    const results: string[] = [];
    for (const { from, text } of request.messages.toReversed()) {
      if (from === "tool") results.unshift(text);
      const script =
        from === "user" && this.#scripts.findLast(({ prompt }) => text.includes(prompt));
      if (script) return script.advance(request, results);
    }
    return [];
  }
}
