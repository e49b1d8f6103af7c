// Puts a question to the person: in the terminal's dialog, or through an RPC client's select and
// input.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Choice, Dialog, type Question } from "./dialog.ts";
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

/** The command is left out: a notification can be seen by others, and outlives the prompt. */
const NOTIFICATIONS = {
  bell: "\x07",
  osc9: "\x1b]9;Pi is waiting for your permission\x07",
  osc777: "\x1b]777;notify;Pi;Waiting for your permission\x07",
};

function show<T>(
  ctx: ExtensionContext,
  question: Question<T>,
  signal: AbortSignal,
  alert = "",
): Promise<T> {
  return ctx.ui.custom<T>(
    (tui, theme, _keybindings, done) => {
      const dismiss = () => done(question.dismissed);
      if (signal.aborted) dismiss();
      signal.addEventListener("abort", dismiss, { once: true });
      if (alert) tui.terminal.write(alert);
      return new Dialog(question, tui, theme, done);
    },
    { blocked: { kind: "permission", message: question.title } },
  );
}

/** An ask begins with its subject and ends with its rule. The call itself is always shown whole. */
function cutMiddle(text: string, limit: number): string {
  const half = Math.ceil(limit / 2);
  return text.length > limit
    ? `${text.slice(0, half)}…${text.slice(text.length - half)}`.toWellFormed()
    : text;
}

function choices({ answers }: Prompt, { permissionDialogKeys: keys }: Settings): Choice<Answer>[] {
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
    { key: keys.deny, label: "no", result: { answer: "deny" } },
    {
      key: keys.denyWithReason,
      label: "no, with a reason",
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
  const answers = prompt.answers.filter((answer) => answer in LABELS);
  const labels = [...answers.map((answer) => LABELS[answer]), WITH_REASON];
  const chosen = await ctx.ui.select(`${title}\n${prompt.message}`, labels, options);
  if (chosen !== WITH_REASON)
    return { answer: answers.find((answer) => LABELS[answer] === chosen) ?? "deny" };
  const reason = await ctx.ui.input(
    `${title}\nWhat should the agent be told?`,
    "Reason (optional)",
    options,
  );
  return { answer: "deny", reason: reason?.trim() || undefined };
}

export function askPerson(
  ctx: ExtensionContext,
  prompt: Prompt,
  settings: Settings,
  closed: AbortSignal,
) {
  const title = prompt.forwarding ? `${TITLE} (Subagent)` : TITLE;
  if (ctx.mode !== "tui") return select(ctx, prompt, title, closed);
  const timeout = settings.promptTimeoutMs;
  const question: Question<Answer> = {
    title: timeout ? `${title}, denied after ${Math.ceil(timeout / 1000)} s` : title,
    sections: [
      { lines: prompt.call, isQuoted: true },
      { lines: [prompt.title] },
      {
        heading: "Needs approval:",
        lines: prompt.asks.map((ask) => cutMiddle(ask, settings.promptFieldMaxWidth)),
      },
      { heading: "Remembering it would allow:", lines: prompt.grants },
    ],
    choices: choices(prompt, settings),
    dismissed: { answer: "deny" },
    doublePress: settings.doublePressToConfirm,
    maxRows: settings.promptMaxRows,
  };
  return show(
    ctx,
    question,
    closed,
    settings.promptNotifications.map((kind) => NOTIFICATIONS[kind]).join(""),
  );
}

/**
 * Whether the person trusts a project policy that does what `lines` say. Nothing, if they put the
 * question off.
 */
export async function askTrust(ctx: ExtensionContext, lines: string[], closed: AbortSignal) {
  const title = "Trust this project's permission policy?";
  const note = "Until you do, it can only tighten yours.";
  const options = [
    { key: "l", label: "Later", result: undefined },
    { key: "t", label: "Trust it", result: true },
    { key: "n", label: "Do not trust it", result: false },
  ];
  if (ctx.mode === "tui") {
    const sections = [{ lines: [note] }, { lines }];
    return show(
      ctx,
      { title, sections, choices: options, dismissed: undefined, doublePress: true, maxRows: 24 },
      closed,
    );
  }
  const labels = options.map(({ label }) => label);
  const chosen = await ctx.ui.select([title, note, ...lines].join("\n"), labels, {
    signal: closed,
  });
  return options.find(({ label }) => label === chosen)?.result;
}
