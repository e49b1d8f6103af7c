// askgate's prompt in OpenCode's terminal UI, as `askgate install opencode` wrote it. While a session
// is at work, it runs `askgate watch` for that session and shows each ask.

import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";

const PROGRAM = "askgate";
/** A key that comes sooner was meant for whatever was on the screen before. */
const READING_MS = 700;
const LABELS: Record<string, string> = {
  once: "Allow once",
  session: "Allow for this session",
  project: "Always allow in this project",
  everywhere: "Always allow everywhere",
  deny: "Deny",
};

interface Request {
  event: string;
  id: string;
  message: string;
  answers: string[];
}

interface Ask {
  request: Request;
  watcher: ChildProcess;
}

interface Api {
  event: { on(type: string, listener: (event: StatusEvent) => void): unknown };
  lifecycle: { onDispose(dispose: () => void): unknown };
  ui: {
    DialogConfirm(options: { title: string; message: string; onConfirm(): void }): unknown;
    DialogSelect(options: {
      title: string;
      options: { title: string; value: string }[];
      onSelect(option: { value: string }): void;
    }): unknown;
    dialog: {
      replace(render: () => unknown, onClose: () => void): void;
      setSize(size: "large"): void;
      clear(): void;
    };
  };
}

interface StatusEvent {
  properties: { sessionID: string; status: { type: string } };
}

/** `text` in parts that each fit the screen, so that nothing is approved unseen. */
function pagesOf(text: string): string[] {
  const width = Math.max(20, Math.min(80, (process.stdout.columns ?? 80) - 8));
  const height = Math.max(3, Math.floor((process.stdout.rows ?? 24) * 0.75) - 9);
  const row = new RegExp(`.{1,${width}}(?: |$)|.{1,${width}}`, "gu");
  const rows = text.split("\n").flatMap((line) => line.match(row) ?? []);
  const starts = [...rows.keys()].filter((at) => at % height === 0);
  return starts.map((at) => rows.slice(at, at + height).join("\n"));
}

class Prompt {
  readonly #ui: Api["ui"];
  #asks: Ask[] = [];
  #isAsking = false;

  constructor(ui: Api["ui"]) {
    this.#ui = ui;
  }

  add(ask: Ask): void {
    this.#asks.push(ask);
    if (!this.#isAsking) void this.#askEach();
  }

  withdraw(isGone: (ask: Ask) => boolean): void {
    const [shown] = this.#asks;
    this.#asks = this.#asks.filter((ask) => !isGone(ask));
    if (shown && isGone(shown)) this.#ui.dialog.clear();
  }

  async #askEach(): Promise<void> {
    this.#isAsking = true;
    for (let ask = this.#asks[0]; ask; ask = this.#asks[0]) {
      const answer = await this.#ask(ask.request);
      if (ask !== this.#asks[0]) continue;
      this.#asks.shift();
      ask.watcher.stdin?.write(`${JSON.stringify({ id: ask.request.id, answer })}\n`);
    }
    this.#isAsking = false;
  }

  async #ask({ message: text, answers }: Request): Promise<string> {
    const pages = pagesOf(text);
    for (const [at, message] of pages.entries()) {
      const title = pages.length > 1 ? `askgate (${at + 1} of ${pages.length})` : "askgate";
      const isRead = await this.#show((choose) =>
        this.#ui.DialogConfirm({ title, message, onConfirm: () => choose("read") }),
      );
      if (!isRead) return "deny";
    }
    const options = Object.entries(LABELS)
      .filter(([value]) => answers.includes(value))
      .map(([value, title]) => ({ value, title }));
    const chosen = await this.#show(
      (choose) =>
        this.#ui.DialogSelect({ title: "askgate", options, onSelect: (it) => choose(it.value) }),
      0,
    );
    return chosen ?? "deny";
  }

  /** Shows a dialog until something is chosen in it, or it is closed. */
  async #show(
    render: (choose: (value: string) => void) => unknown,
    readingMs = READING_MS,
  ): Promise<string | undefined> {
    for (;;) {
      const shownAt = Date.now();
      const chosen = await new Promise<string | undefined>((resolve) => {
        this.#ui.dialog.replace(
          () => render(resolve),
          () => resolve(undefined),
        );
        this.#ui.dialog.setSize("large");
      });
      const isDeliberate = Date.now() - shownAt >= readingMs;
      this.#ui.dialog.clear();
      if (!chosen || isDeliberate) return chosen;
    }
  }
}

async function tui({ event, lifecycle, ui }: Api): Promise<void> {
  const prompt = new Prompt(ui);
  const watchers = new Map<string, ChildProcess>();

  function watch(session: string): ChildProcess {
    const words = ["watch", "--json", `--session=${session}`];
    const watcher = spawn(PROGRAM, words, { stdio: ["pipe", "pipe", "ignore"] });
    // With no watcher, an ask is denied with a reason.
    watcher.on("error", () => {}).stdin.on("error", () => {});
    watcher.on("close", () => prompt.withdraw((ask) => ask.watcher === watcher));
    createInterface({ input: watcher.stdout }).on("line", (line) => {
      const request: Request = JSON.parse(line);
      if (request.event === "request") prompt.add({ request, watcher });
      if (request.event === "withdrawn") prompt.withdraw((ask) => ask.request.id === request.id);
    });
    return watcher;
  }

  event.on("session.status", ({ properties: { sessionID, status } }) => {
    if (status.type === "idle") {
      watchers.get(sessionID)?.stdin?.end();
      watchers.delete(sessionID);
    } else if (!watchers.has(sessionID)) {
      watchers.set(sessionID, watch(sessionID));
    }
  });
  lifecycle.onDispose(() => {
    for (const watcher of watchers.values()) watcher.stdin?.end();
  });
}

export default { id: "askgate", tui };
