// The client of `askgate serve`.

import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import type {
  Answer,
  AutoApproval,
  LinkAnswer,
  Message,
  Method,
  Notice,
  Params,
  Prompt,
  Response,
  Result,
  Start,
} from "./protocol.ts";

const PROTOCOL_VERSION = 1;
/** How long a request that waits for no person may take before the engine counts as stuck. */
const DEADLINE_MS = 30_000;
const ASKING: Method[] = ["authorize", "authorizeSkill", "ask"];
const SHUTDOWN_DEADLINE_MS = 2000;
/** An engine that dies younger than this is not started again until it is needed, lest it loop. */
const STABLE_AFTER_MS = 1000;

export interface Listener {
  notice(notice: Notice): void;
  prompt(prompt: Prompt, withdrawn: AbortSignal): Promise<Answer>;
  consult(prompt: Prompt): Promise<LinkAnswer>;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Read anew for each start, so that `askgate install pi` mends a Pi that is running. From npm, it is
 * in this platform's own package.
 */
function binary(): string {
  const manifest = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
  const inPackage = `askgate-${process.platform}-${process.arch}/bin/askgate`;
  return manifest.askgate?.binary ?? createRequire(import.meta.url).resolve(inPackage);
}

function cannotRun(error: Error): Error {
  return new Error(
    `its engine cannot be started (${error.message}); running \`askgate install pi\` mends that`,
  );
}

/**
 * JSON has no use for half a surrogate pair. Node hands the system U+FFFD for one, so that is what
 * is judged.
 */
function encode(message: object): string {
  const mend = (_key: string, value: unknown) =>
    typeof value === "string" ? value.toWellFormed() : value;
  return `${JSON.stringify({ jsonrpc: "2.0", ...message }, mend)}\n`;
}

/** One session's engine, which is started again whenever it has gone. */
export class Engine {
  readonly #start: Start;
  readonly #listener: Listener;
  #connection: Connection | undefined;
  #isStopped = false;

  constructor(start: Start, listener: Listener) {
    this.#start = start;
    this.#listener = listener;
  }

  async request<M extends Method>(
    method: M,
    params: Params<M>,
    signal?: AbortSignal,
  ): Promise<Result<M>> {
    const connection = this.#connect();
    await connection.started;
    return connection.request(method, params, signal);
  }

  /** Asks a second, short-lived engine, which shares this one's policy files and grants. */
  requestSync<M extends Method>(method: M, params: Params<M>): Result<M> {
    const start = encode({
      id: 1,
      method: "start",
      params: { ...this.#start, canPrompt: false, queriesOnly: true },
    });
    const input = start + encode({ id: 2, method, params });
    const run = spawnSync(binary(), ["serve"], {
      input,
      encoding: "utf8",
      timeout: DEADLINE_MS,
      maxBuffer: Infinity,
    });
    if (run.error) throw cannotRun(run.error);
    for (const line of run.stdout.split("\n").slice(0, -1)) {
      const { id, result, error }: Response = JSON.parse(line);
      if (error) throw new Error(error.message);
      if (id === 2) return result as Result<M>;
    }
    throw new Error(`its engine gave no answer: ${run.stderr.trim()}`);
  }

  /** It holds for an engine that is started again, too. */
  async approveAutomatically(approval: AutoApproval): Promise<void> {
    this.#start.autoApprove = approval;
    if (this.#connection) await this.request("autoApprove", approval);
  }

  get autoApproval(): AutoApproval {
    return this.#start.autoApprove;
  }

  async start(): Promise<void> {
    await this.#connect().started;
  }

  async stop(): Promise<void> {
    if (this.#isStopped) return;
    try {
      // Even an engine that has gone leaves session grants, which must end here.
      const connection = this.#connect();
      this.#isStopped = true;
      await connection.close();
    } catch {
      this.#isStopped = true;
    }
  }

  #connect(): Connection {
    if (this.#isStopped) throw new Error("the session has ended");
    if (this.#connection) return this.#connection;
    let stableAt = Infinity;
    this.#connection = new Connection(this.#start, this.#listener, () => {
      this.#connection = undefined;
      // Subagents need their parent's engine even while the parent makes no call.
      if (Date.now() > stableAt) this.start().catch(() => {});
    });
    this.#connection.started.then(
      () => (stableAt = Date.now() + STABLE_AFTER_MS),
      () => {},
    );
    return this.#connection;
  }
}

/** One process of the engine. It keeps Pi alive only while a request waits. */
class Connection {
  readonly started: Promise<void>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #listener: Listener;
  readonly #onLost: () => void;
  readonly #waiting = new Map<number, (outcome: Response | Error) => void>();
  readonly #prompts = new Map<string, AbortController>();
  #nextId = 1;
  #unread = "";
  #stderr = "";
  #lost: Error | undefined;

  constructor(start: Start, listener: Listener, onLost: () => void) {
    this.#listener = listener;
    this.#onLost = onLost;
    this.#child = spawn(binary(), ["serve"]);
    this.#child.on("error", (error) => this.#lose(cannotRun(error)));
    this.#child.on("close", (code, signal) => {
      const why = [
        signal ?? `exit code ${code}`,
        this.#stderr.replace(/\p{Cc}+/gu, " ").trim(),
      ].filter(Boolean);
      this.#lose(
        new Error(`its engine stopped (${why.join(": ")}) and is started again for the next call`),
      );
    });
    // A write fails only when the process has gone, which "close" reports better.
    this.#child.stdin.on("error", () => {});
    this.#child.stdout.setEncoding("utf8").on("data", (text: string) => this.#read(text));
    this.#child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-500);
    });
    this.started = this.request("start", start).then(({ protocolVersion }) => {
      if (protocolVersion !== PROTOCOL_VERSION)
        throw cannotRun(new Error("it is of another version"));
    });
    this.started.catch((error) => this.#lose(error));
  }

  request<M extends Method>(
    method: M,
    params: Params<M>,
    signal?: AbortSignal,
  ): Promise<Result<M>> {
    return new Promise((resolve, reject) => {
      if (this.#lost) throw this.#lost;
      if (signal?.aborted) throw new Error("the call was cancelled");
      const id = this.#nextId++;
      this.#send({ id, method, params });
      const cancel = () => this.#abandon(id, new Error("the call was cancelled"));
      const giveUp = () =>
        this.#lose(new Error("its engine did not answer and is started again for the next call"));
      const deadline = method === "shutdown" ? SHUTDOWN_DEADLINE_MS : DEADLINE_MS;
      const timer = ASKING.includes(method) ? undefined : setTimeout(giveUp, deadline);
      signal?.addEventListener("abort", cancel);
      this.#waiting.set(id, (outcome) => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", cancel);
        this.#waiting.delete(id);
        this.#holdPi();
        if (outcome instanceof Error) reject(outcome);
        else if (outcome.error) reject(new Error(outcome.error.message));
        else resolve(outcome.result as Result<M>);
      });
      this.#holdPi();
    });
  }

  async close(): Promise<void> {
    await this.request("shutdown", {}).finally(() => this.#child.stdin.end());
  }

  #send(message: object): void {
    this.#child.stdin.write(encode(message));
  }

  #holdPi(): void {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, stdin as Socket, stdout as Socket, stderr as Socket]) {
      if (this.#waiting.size > 0) handle.ref();
      else handle.unref();
    }
  }

  #abandon(id: number, error: Error): void {
    this.#send({ method: "cancel", params: { id } });
    this.#waiting.get(id)?.(error);
  }

  #lose(error: Error): void {
    if (this.#lost) return;
    this.#lost = error;
    this.#child.kill("SIGKILL");
    for (const prompt of this.#prompts.values()) prompt.abort();
    for (const settle of this.#waiting.values()) settle(error);
    this.#onLost();
  }

  #read(text: string): void {
    const [first, ...rest] = text.split("\n");
    const lines = [this.#unread + first, ...rest];
    this.#unread = lines.pop() ?? "";
    try {
      for (const line of lines) if (!this.#lost) this.#receive(JSON.parse(line));
    } catch (error) {
      this.#lose(new Error(`its engine was not understood (${messageOf(error)})`));
    }
  }

  #receive(message: Message): void {
    if (message.method === "prompt" || message.method === "link") {
      void this.#answer(message.id, message.params);
    } else if (message.method === "promptWithdrawn") {
      this.#prompts.get(message.params.id)?.abort();
    } else if (message.method !== undefined) {
      this.#listener.notice(message);
    } else if (message.id !== null) {
      this.#waiting.get(message.id)?.(message);
    } else {
      // The engine could not read some request, so it cannot say which one will never be answered.
      for (const id of this.#waiting.keys()) this.#abandon(id, new Error(message.error?.message));
    }
  }

  async #answer(id: string, prompt: Prompt): Promise<void> {
    const withdrawn = new AbortController();
    this.#prompts.set(id, withdrawn);
    const answer =
      prompt.link === undefined
        ? this.#listener.prompt(prompt, withdrawn.signal)
        : this.#listener.consult(prompt);
    const reply = await answer.then(
      (result) => ({ result }),
      (error) => ({ error: { code: -32000, message: messageOf(error) } }),
    );
    this.#prompts.delete(id);
    if (!withdrawn.signal.aborted) this.#send({ id, ...reply });
  }
}
