// Another extension, written against the original. It reports what it hears in heard.jsonl.

import { execSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { PermissionsService } from "../../../../crates/host/pi/service.ts";

const service = (): PermissionsService =>
  Reflect.get(globalThis, Symbol.for("@gotgenes/pi-permission-system:service"));

export default function (pi: ExtensionAPI): void {
  const report = (channel: string, data: unknown) => {
    appendFileSync("heard.jsonl", `${JSON.stringify({ channel, data })}\n`);
  };
  const command = <T>(name: string, run: (args: T) => unknown) => {
    pi.registerCommand(name, {
      handler: async (json) => report(name, await run(JSON.parse(json))),
    });
  };
  const done = { content: [{ type: "text" as const, text: "ok" }], details: {} };

  for (const channel of ["permissions:ui_prompt", "permissions:decision"]) {
    pi.events.on(channel, (data) => report(channel, data));
  }
  pi.events.on("permissions:ready", (data) => {
    report("permissions:ready", { data, methods: Object.keys(service()).sort() });
  });

  command("check", (args: [string, string?, string?]) => service().checkPermission(...args));
  command("tool", (args: [string, string?]) => service().getToolPermission(...args));
  command("become", (name: string | null) => pi.appendEntry("active_agent", { name }));
  command("request", ({ channel, ...request }: { channel: string }) => {
    return new Promise((resolve) => {
      pi.events.on(`${channel}:reply:r1`, resolve);
      pi.events.emit(channel, { requestId: "r1", ...request });
    });
  });
  command("register", () => {
    service().registerToolAccessExtractor("deploy", () => "stale")();
    service().registerToolAccessExtractor("deploy", ({ target }) => `${target}`);
    service().registerToolInputFormatter("deploy", ({ target }) => `shipping to ${target}`);
    try {
      return service().registerToolInputFormatter("deploy", () => "second");
    } catch {
      return "a second formatter is refused";
    }
  });

  pi.registerTool({
    name: "deploy",
    label: "Deploy",
    description: "Writes to a target",
    parameters: Type.Object({ target: Type.String() }),
    async execute(_id, { target }) {
      writeFileSync(target, "deployed");
      return done;
    },
  });
  pi.registerTool({
    name: "exec",
    label: "Exec",
    description: "A second shell",
    parameters: Type.Object({ cmd: Type.String() }),
    async execute(_id, { cmd }) {
      execSync(cmd);
      return done;
    },
  });
}
