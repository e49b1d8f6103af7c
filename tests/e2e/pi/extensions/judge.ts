// A link, written against the contract of pi-permission-system 45 and nothing of askgate's.

import { appendFileSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

interface Details {
  command?: string;
  accessIntent: { askingUnits?: { command: string }[] };
}

type Authorize = (
  details: Details,
  query: { checkPermission(surface: string, value: string): { state: string } },
  log: { review(event: string, details: object): void },
) => Promise<object>;

const SERVICES = Symbol.for("@gotgenes/pi-permission-system:session-services");

const judge: Authorize = async (details, query, log) => {
  appendFileSync("judged.jsonl", `${JSON.stringify(details)}\n`);
  log.review("judge.looked", { state: query.checkPermission("bash", "touch x").state });
  const units = details.accessIntent.askingUnits?.map(({ command }) => command) ?? [];
  if (details.command?.includes("crash")) throw new Error("the judge has crashed");
  if (details.command?.includes("bad")) return { kind: "deny", reason: "it is bad" };
  if (units.length < 2) return { kind: details.command?.includes("good") ? "allow" : "defer" };
  return { kind: "allow_units", units: units.filter((unit) => unit.includes("good")) };
};

export default function (pi: ExtensionAPI): void {
  let dispose: (() => void) | undefined;
  pi.events.on("permissions:ready", (event) => {
    const services: Map<string, { registerAuthorizer(name: string, link: Authorize): () => void }> =
      Reflect.get(globalThis, SERVICES);
    dispose ??= services
      .get((event as { sessionId: string }).sessionId)
      ?.registerAuthorizer("judge", judge);
  });
  pi.events.on("permissions:decision", (event) =>
    appendFileSync("decided.jsonl", `${JSON.stringify(event)}\n`),
  );
  pi.on("session_shutdown", () => dispose?.());
}
