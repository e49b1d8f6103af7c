// One Pi session: its engine, and what the engine has to tell the user and other extensions.

import {
  type EventBus,
  type ExtensionContext,
  getAgentDir,
  getPackageDir,
} from "@earendil-works/pi-coding-agent";
import { AUTO_APPROVE, NOTHING, scopesOf } from "./approving.ts";
import { Engine, type Listener, messageOf } from "./engine.ts";
import { Keyboard } from "./keyboard.ts";
import type { Authorize } from "./links.ts";
import type { Place } from "./prompt.ts";
import type {
  Answer,
  AutoApproval,
  Config,
  LinkAnswer,
  Notice,
  Prompt,
  Settings,
  TrustOffer,
} from "./protocol.ts";
import { type PermissionsService, serviceOf } from "./service.ts";

/** Custom footers look yolo mode up under the original's key. */
const STATUS_KEY = "pi-permission-system";
const ENGINE_DELAY_MS = 50;

export function tell(
  ctx: ExtensionContext,
  text: string,
  level: "info" | "warning" | "error" = "info",
): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else console.error(text);
}

/** Pi's install folder, and the global `node_modules` that holds it. */
function installFolders(): string[] {
  const folder = getPackageDir();
  return [folder, ...(folder.match(/^.*\/node_modules(?=\/)/) ?? [])];
}

export class Session implements Listener {
  readonly engine: Engine;
  readonly service: PermissionsService;
  /** Whether its asks are settled here, and not by its parent. */
  readonly adjudicatesLocally: boolean;
  readonly #links = new Map<string, Authorize>();
  readonly #ctx: ExtensionContext;
  readonly #events: EventBus;
  /** Problems and trust offers already shown: a restarted engine sends them again. */
  readonly #shown = new Set<string>();
  readonly #ended = new AbortController();
  readonly #keyboard = new Keyboard();
  #settings: Settings | undefined;

  constructor(ctx: ExtensionContext, events: EventBus, parentSessionId: string | undefined) {
    this.#ctx = ctx;
    this.#events = events;
    if (ctx.mode === "tui") {
      const stop = ctx.ui.onTerminalInput((data) => void this.#keyboard.overhear(data));
      this.#ended.signal.addEventListener("abort", stop);
    }
    this.engine = new Engine(
      {
        sessionId: ctx.sessionManager.getSessionId(),
        project: ctx.cwd,
        canPrompt: ctx.hasUI,
        parentSessionId,
        host: "pi",
        agentDir: getAgentDir(),
        freeReads: installFolders(),
        hasLinks: true,
        autoApprove: NOTHING,
      },
      this,
    );
    this.service = serviceOf(this.engine, this.#links);
    this.adjudicatesLocally = ctx.hasUI || parentSessionId === undefined;
  }

  get settings(): Settings {
    if (!this.#settings) throw new Error("its engine has sent no settings");
    return this.#settings;
  }

  get place(): Place {
    return { ctx: this.#ctx, keyboard: this.#keyboard, closed: this.#ended.signal };
  }

  /**
   * Starting a process holds Pi up, so that waits until Pi is on the screen. A request starts the
   * engine at once.
   */
  start(): void {
    const fail = (error: unknown) =>
      this.#report(`askgate will block every call: ${messageOf(error)}`);
    setTimeout(() => this.engine.start().catch(fail), ENGINE_DELAY_MS).unref();
  }

  async end(): Promise<void> {
    this.#ended.abort();
    await this.engine.stop();
  }

  notice(notice: Notice): void {
    if (this.#ended.signal.aborted) return;
    if (notice.method === "config") this.#configure(notice.params);
    if (notice.method === "warning")
      tell(this.#ctx, `askgate: ${notice.params.message}`, "warning");
    if (notice.method === "decision") this.#events.emit("permissions:decision", notice.params);
  }

  async prompt(prompt: Prompt, withdrawn: AbortSignal): Promise<Answer> {
    const { askPerson } = await import("./prompt.ts");
    const { requestOf } = await import("./links.ts");
    const closed = AbortSignal.any([withdrawn, this.#ended.signal]);
    closed.throwIfAborted();
    const { requestId, source, surface, value, agentName, message, forwarding } = prompt;
    this.#events.emit("permissions:ui_prompt", {
      requestId,
      source,
      surface,
      value,
      agentName,
      message,
      forwarding,
      request: requestOf(prompt),
    });
    return askPerson({ ...this.place, closed }, prompt, this.settings);
  }

  async consult(prompt: Prompt): Promise<LinkAnswer> {
    const link = this.#links.get(prompt.link ?? "");
    if (!link) {
      const problem = `askgate: no extension has registered the link "${prompt.link}" of authorizerChain`;
      if (this.#isNew(problem)) tell(this.#ctx, problem, "warning");
      return { kind: "defer", reason: "no link has this name" };
    }
    const write = (debug: boolean) => (event: string, details?: object) => {
      this.engine.request("log", { event, details, debug }).catch(() => {});
    };
    const { consult } = await import("./links.ts");
    const { checkPermission, getToolPermission } = this.service;
    return consult(
      link,
      prompt,
      { checkPermission, getToolPermission },
      { review: write(false), debug: write(true) },
    );
  }

  async approveAutomatically(approval: AutoApproval): Promise<void> {
    await this.engine.approveAutomatically(approval);
    this.#showStatus();
  }

  #showStatus(): void {
    const approving = scopesOf(this.engine.autoApproval) ? AUTO_APPROVE : undefined;
    this.#ctx.ui.setStatus(STATUS_KEY, this.#settings?.yoloMode ? "yolo" : approving);
  }

  async askTrust({ lines, digest }: TrustOffer): Promise<void> {
    if (!this.#ctx.hasUI) {
      return tell(
        this.#ctx,
        "askgate: this project's policy can only tighten yours until you run `askgate trust`",
      );
    }
    const { askTrust } = await import("./prompt.ts");
    const trusted = await askTrust(this.place, lines);
    if (trusted === undefined) return;
    tell(
      this.#ctx,
      (await this.engine.request("trust.answer", { digest, trusted })).lines.join("\n"),
    );
  }

  #configure({ settings, problems }: Config): void {
    this.#settings = settings;
    this.#showStatus();
    for (const { text, hint, severity } of problems) {
      if (this.#isNew(text))
        tell(this.#ctx, `askgate: ${text}${hint ? ` (${hint})` : ""}`, severity);
    }
    this.#offerTrust().catch((error) => this.#report(`askgate: ${messageOf(error)}`));
  }

  async #offerTrust(): Promise<void> {
    const offer = await this.engine.request("trust.offer", {});
    if (offer && !offer.declined && this.#isNew(offer.digest)) await this.askTrust(offer);
  }

  #isNew(text: string): boolean {
    return !this.#shown.has(text) && Boolean(this.#shown.add(text));
  }

  #report(text: string): void {
    if (!this.#ended.signal.aborted) tell(this.#ctx, text, "error");
  }
}
