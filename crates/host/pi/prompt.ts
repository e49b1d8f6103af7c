// Puts a question to the person: in the terminal's dialog, or through an RPC client's select and
// input. The engine says which answers apply, and this file only gives them keys and labels.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Choice, Dialog, type Question } from "./dialog.ts";
import type { Keyboard } from "./keyboard.ts";
import type { Answer, AnswerName, Prompt, Settings } from "./protocol.ts";

/** RPC clients know the original's title and labels. */
const TITLE = "Permission Required";
const WITH_REASON = "No, provide reason";
const LABELS: Record<AnswerName, string> = {
  once: "Yes",
  session: "Yes, for this session",
  sessionBoth: "Yes, reading and writing, for this session",
  subagent: "Yes, for this subagent",
  project: "Yes, always in this project",
  everywhere: "Yes, always and everywhere",
  deny: "No",
};

/** How far a grant of a whole MCP server holds. */
const SERVER_LABELS: Partial<Record<AnswerName, string>> = {
  session: "for this session",
  project: "always in this project",
  everywhere: "always and everywhere",
};

/** Where a question is put. */
export interface Place {
  ctx: ExtensionContext;
  keyboard: Keyboard;
  /** Closes the question unanswered. */
  closed: AbortSignal;
}

/** The grants of a prompt, after the person has edited one. */
interface Edited {
  grants: string[];
}

/** The command is left out: a notification can be seen by others, and outlives the prompt. */
const NOTIFICATIONS = {
  bell: "\x07",
  osc9: "\x1b]9;Pi is waiting for your permission\x07",
  osc777: "\x1b]777;notify;Pi;Waiting for your permission\x07",
};

function show<T>(
  { ctx, keyboard, closed: signal }: Place,
  question: Question<T>,
  alert = "",
): Promise<T> {
  return ctx.ui.custom<T>(
    (tui, theme, _keybindings, done) => {
      const dismiss = () => done(question.dismissed);
      if (signal.aborted) dismiss();
      signal.addEventListener("abort", dismiss, { once: true });
      if (alert) tui.terminal.write(alert);
      return new Dialog(question, { tui, theme, keyboard }, done);
    },
    { blocked: { kind: "permission", message: question.title } },
  );
}

/** An ask begins with its subject and ends with what it does. The call itself is always shown whole. */
function cutMiddle(text: string, limit: number): string {
  const half = Math.ceil(limit / 2);
  return text.length > limit
    ? `${text.slice(0, half)}…${text.slice(text.length - half)}`.toWellFormed()
    : text;
}

function serverAnswers(prompt: Prompt): { label: string; result: Answer }[] {
  return prompt.serverAnswers.map((answer) => ({
    label: SERVER_LABELS[answer] ?? answer,
    result: { answer, wholeServer: true },
  }));
}

/** What a line of `Prompt.grants` is for, and what it covers. Both are safe to show. */
function splitGrant(line: string): { surface: string; pattern: string } {
  const end = line.indexOf(": ");
  return { surface: line.slice(0, end), pattern: line.slice(end + 2).replace(/^exactly /, "") };
}

/** Grants that cover the same thing are edited as one. */
function editChoice({ grants }: Prompt, taken: string[]): Choice<Edited>[] {
  const patterns = [...new Set(grants.map((line) => splitGrant(line).pattern))];
  const edits = patterns.slice(0, 9).map(
    (pattern, index): Choice<Edited> => ({
      key: `${index + 1}`,
      label: cutMiddle(pattern, 30),
      field: { name: "Remember", text: pattern },
      withText: (typed = pattern) => ({
        grants: grants.map((line) => {
          const grant = splitGrant(line);
          const isChanged = grant.pattern === pattern && typed !== pattern;
          return isChanged ? `${grant.surface}: ${typed}` : line;
        }),
      }),
    }),
  );
  const key = [..."eEpPq"].find((key) => !taken.includes(key));
  const [first] = edits;
  if (!key || !first) return [];
  return [
    edits.length > 1 ? { key, label: "edit", next: edits } : { ...first, key, label: "edit" },
  ];
}

function wholeServerChoice(prompt: Prompt, taken: string[]): Choice<Answer>[] {
  const next = serverAnswers(prompt).map((choice, index) => ({ ...choice, key: `${index + 1}` }));
  const key = [..."wWxXzZv"].find((key) => !taken.includes(key));
  return key && next.length > 0 ? [{ key, label: "whole server", next }] : [];
}

function choices(
  prompt: Prompt,
  { permissionDialogKeys: keys }: Settings,
): Choice<Answer | Edited>[] {
  const { answers } = prompt;
  const offer = (key: string, label: string, answer: AnswerName): Choice<Answer>[] =>
    answers.includes(answer) ? [{ key, label, result: { answer } }] : [];
  const session = answers.includes("subagent")
    ? [
        {
          key: keys.approveSession,
          label: "session",
          next: [
            ...offer("1", "this subagent", "subagent"),
            ...offer("2", "the whole session", "session"),
          ],
        },
      ]
    : offer(keys.approveSession, "session", "session");
  const always = [
    ...offer("1", "in this project", "project"),
    ...offer("2", "everywhere", "everywhere"),
  ];
  return [
    ...offer(keys.approve, "yes", "once"),
    ...session,
    ...offer(keys.approveSessionBoth, "session, read+write", "sessionBoth"),
    ...(always.length > 0 ? [{ key: keys.approveAlways, label: "always", next: always }] : []),
    ...wholeServerChoice(prompt, Object.values(keys)),
    ...editChoice(prompt, Object.values(keys)),
    { key: keys.deny, label: "no", refuses: true, result: { answer: "deny" } },
    {
      key: keys.denyWithReason,
      label: "no, with a reason",
      refuses: true,
      field: { name: "Reason", text: "" },
      withText: (reason) => ({ answer: "deny", reason }),
    },
  ];
}

async function select(
  ctx: ExtensionContext,
  prompt: Prompt,
  title: string,
  signal: AbortSignal,
): Promise<Answer> {
  const options = { signal, blockedKind: "permission" } as const;
  const known = prompt.answers.filter((answer) => answer in LABELS && answer !== "deny");
  const offers = new Map<string, Answer>(known.map((answer) => [LABELS[answer], { answer }]));
  for (const { label, result } of serverAnswers(prompt))
    offers.set(`Yes, the whole server, ${label}`, result);
  const labels = [...offers.keys(), LABELS.deny, WITH_REASON];
  const chosen = await ctx.ui.select(`${title}\n${prompt.message}`, labels, options);
  if (chosen !== WITH_REASON) return offers.get(chosen ?? "") ?? { answer: "deny" };
  const reason = await ctx.ui.input(
    `${title}\nWhat should the agent be told?`,
    "Reason (optional)",
    options,
  );
  return { answer: "deny", reason: reason?.trim() || undefined };
}

function question(title: string, prompt: Prompt, settings: Settings): Question<Answer | Edited> {
  const timeout = settings.promptTimeoutMs;
  const who = { lines: [prompt.title] };
  const asks = {
    heading: "Needs approval:",
    lines: prompt.asks.map((ask) => cutMiddle(ask, settings.promptFieldMaxWidth)),
  };
  return {
    title: timeout ? `${title}, denied after ${Math.ceil(timeout / 1000)} s` : title,
    sections: [
      // Where the call has no text of its own, it is the asks that name it.
      ...(prompt.call.length > 0
        ? [{ lines: prompt.call, isQuoted: true }, who, asks]
        : [asks, who]),
      { heading: "Remembering it would allow:", lines: prompt.grants },
      { heading: "The whole server would allow:", lines: prompt.serverGrants },
    ],
    choices: choices(prompt, settings),
    dismissed: { answer: "deny" },
    doublePress: settings.doublePressToConfirm,
    maxRows: settings.promptMaxRows,
  };
}

export async function askPerson(place: Place, prompt: Prompt, settings: Settings): Promise<Answer> {
  const { ctx, closed } = place;
  const title = prompt.forwarding ? `${TITLE} (Subagent)` : TITLE;
  if (ctx.mode !== "tui") return select(ctx, prompt, title, closed);
  const alert = settings.promptNotifications.map((kind) => NOTIFICATIONS[kind]).join("");
  let { grants } = prompt;
  let result = await show(place, question(title, prompt, settings), alert);
  while ("grants" in result) {
    grants = result.grants;
    result = await show(place, question(title, { ...prompt, grants }, settings));
  }
  if (grants === prompt.grants || result.wholeServer) return result;
  return { ...result, patterns: grants.map((line) => splitGrant(line).pattern) };
}

/**
 * Whether the person trusts a project policy that does what `lines` say. Nothing, if they put the
 * question off.
 */
export async function askTrust(place: Place, lines: string[]) {
  const { ctx, closed } = place;
  const title = "Trust this project's permission policy?";
  const note = "Until you do, it can only tighten yours.";
  const options = [
    { key: "l", label: "Later", refuses: true, result: undefined },
    { key: "t", label: "Trust it", result: true },
    { key: "n", label: "Do not trust it", refuses: true, result: false },
  ];
  if (ctx.mode === "tui") {
    const sections = [{ lines }, { lines: [note] }];
    return show(place, {
      title,
      sections,
      choices: options,
      dismissed: undefined,
      doublePress: true,
      maxRows: 24,
    });
  }
  const labels = options.map(({ label }) => label);
  const chosen = await ctx.ui.select([title, note, ...lines].join("\n"), labels, {
    signal: closed,
  });
  return options.find(({ label }) => label === chosen)?.result;
}

function confirm(place: Place, title: string, lines: string[]): Promise<boolean> {
  return show(place, {
    title,
    sections: [{ lines }],
    choices: [
      { key: "y", label: "yes", result: true },
      { key: "n", label: "no", refuses: true, result: false },
    ],
    dismissed: false,
    doublePress: true,
    maxRows: 24,
  });
}

/** Pi's own list takes any Enter, even a held one, so a switch that loosens is confirmed here. */
export async function confirmSwitch(place: Place, change: string): Promise<boolean> {
  return place.ctx.mode !== "tui" || confirm(place, "Change this setting?", [change]);
}

export async function confirmUndo(place: Place, lines: string[]): Promise<boolean> {
  const title = "Undo this call?";
  if (place.ctx.mode === "tui") return confirm(place, title, lines);
  const question = [title, ...lines].join("\n");
  return (await place.ctx.ui.select(question, ["No", "Yes"], { signal: place.closed })) === "Yes";
}
