// The /askgate command.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { scopesOf, switched, USAGE } from "./approving.ts";
import { type Engine, messageOf } from "./engine.ts";
import { confirmSwitch, confirmUndo } from "./prompt.ts";
import type { Toggle } from "./protocol.ts";
import { type Session, tell } from "./session.ts";

const HELP = `/askgate              switch settings on and off
/askgate show         the settings and rules in effect
/askgate path         the policy files
/askgate reset        put the four switches back to their defaults
/askgate grants       the approvals that are remembered
/askgate revoke [ID]  forget one of them
/askgate trust        review this project's policy and trust it
/askgate undo [ID]    bring back what the last call overwrote or deleted`;

/** Each switch, its label, and the value that protects less. */
const TOGGLES: [Toggle, string, boolean?][] = [
  ["yoloMode", "Yolo mode (approve every ask that does not need a person)", true],
  ["permissionReviewLog", "Review log", false],
  ["debugLog", "Debug log"],
  ["doublePressToConfirm", "Press a dialog key twice", false],
];

async function toggleSettings(session: Session, ctx: ExtensionContext): Promise<void> {
  await session.engine.request("reload", {});
  for (;;) {
    const { settings } = session;
    const labels = TOGGLES.map(([key, label]) => `${settings[key] ? "[on] " : "[off]"} ${label}`);
    const chosen = await ctx.ui.select("askgate settings", [...labels, "Done"]);
    const [key, label, looser] = TOGGLES[labels.indexOf(chosen ?? "")] ?? [];
    if (!key) return;
    const value = !settings[key];
    const change = `Switch ${value ? "on" : "off"}: ${label}`;
    if (value === looser && !(await confirmSwitch(session.place, change))) continue;
    const { lines } = await session.engine.request("config.set", { key, value });
    tell(ctx, lines.join("\n"));
  }
}

async function listGrants(engine: Engine): Promise<string[]> {
  const { grants } = await engine.request("grants.list", {});
  return grants.map(({ id, scope, text }) => `${id}  ${scope}  ${text}`);
}

async function revoke(
  engine: Engine,
  ctx: ExtensionContext,
  typed: string | undefined,
): Promise<string> {
  const grants = await listGrants(engine);
  if (grants.length === 0) return "No approval is remembered.";
  const id = typed ?? (await ctx.ui.select("Revoke which grant?", grants))?.split(" ")[0];
  if (id === undefined) return "Nothing was revoked.";
  const { revoked } = await engine.request("grants.revoke", { id });
  return revoked ? `Revoked ${id}.` : "There is no such grant. /askgate grants lists them.";
}

async function undo(session: Session, ctx: ExtensionContext, typed?: string): Promise<string> {
  const offer = await session.engine.request("undo.offer", { id: typed });
  if (!offer) return "There is nothing to undo here.";
  const { id, digest, lines } = offer;
  if (!ctx.hasUI) return [...lines, `To undo it: askgate undo ${id}`].join("\n");
  if (!(await confirmUndo(session.place, lines))) return "Nothing was undone.";
  return (await session.engine.request("undo.apply", { id, digest })).lines.join("\n");
}

async function run(
  line: string,
  session: Session,
  ctx: ExtensionContext,
  agent?: string,
): Promise<void> {
  const { engine } = session;
  const [name = "", id] = line.trim().split(/\s+/);
  const say = ({ lines }: { lines: string[] }) => tell(ctx, lines.join("\n"));
  switch (name.toLowerCase()) {
    case "":
      return ctx.hasUI ? toggleSettings(session, ctx) : tell(ctx, HELP);
    case "show":
      return say(await engine.request("config.show", { agent }));
    case "path":
      return say(await engine.request("config.paths", {}));
    case "reset":
      return say(await engine.request("config.reset", {}));
    case "grants":
      return tell(ctx, (await listGrants(engine)).join("\n") || "No approval is remembered.");
    case "revoke":
      return tell(ctx, await revoke(engine, ctx, id));
    case "trust": {
      const offer = await engine.request("trust.offer", {});
      return offer
        ? session.askTrust(offer)
        : tell(ctx, "This project has no untrusted policy that would loosen yours.");
    }
    case "undo":
      return tell(ctx, await undo(session, ctx, id));
    default:
      return tell(ctx, HELP, name === "help" ? "info" : "warning");
  }
}

export async function switchApproval(
  line: string,
  session: Session,
  ctx: ExtensionContext,
): Promise<void> {
  if (!session.adjudicatesLocally)
    return tell(ctx, "This session's asks go to its parent.", "warning");
  const wanted = switched(session.engine.autoApproval, line);
  if (wanted) await session.approveAutomatically(wanted);
  else if (!["", "status"].includes(line.trim()))
    return tell(ctx, USAGE, line.trim() === "help" ? "info" : "warning");
  const scopes = scopesOf(session.engine.autoApproval);
  tell(ctx, scopes ? `Auto-approve is on for: ${scopes}.` : "Auto-approve is off.");
}

export function runCommand(
  line: string,
  session: Session,
  ctx: ExtensionContext,
  agent?: string,
): Promise<void> {
  return run(line, session, ctx, agent).catch((error) =>
    tell(ctx, `askgate: ${messageOf(error)}`, "error"),
  );
}
