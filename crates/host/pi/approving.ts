// Auto-approval: `--auto-approve`, and the command that switches it for one session.

import type { AutoApproval } from "./protocol.ts";

export const AUTO_APPROVE = "auto-approve";
export const NOTHING: AutoApproval = { own: false, forwarded: false, agents: [] };
export const EVERYTHING: AutoApproval = { own: true, forwarded: true, agents: [] };
export const USAGE = `/permission-system:${AUTO_APPROVE} on|off [own | forwarded | agent NAME]
It says yes in your place until this session ends. A deny holds, links come first, and an ask that needs a person still comes to you.`;

/** What `now` becomes after the command's `line`. Nothing, if the line is no switch. */
export function switched(now: AutoApproval, line: string): AutoApproval | undefined {
  const [, state, scope, agent] =
    line.trim().match(/^(on|off)(?:\s+(?:(own|forwarded)|agent\s+(.+)))?$/) ?? [];
  if (state === undefined) return undefined;
  const isOn = state === "on";
  if (scope !== undefined) return { ...now, [scope]: isOn };
  if (agent === undefined) return isOn ? EVERYTHING : NOTHING;
  const others = now.agents.filter((name) => name !== agent);
  return { ...now, agents: isOn ? [...others, agent] : others };
}

/** As in `own, agent helper`. It is empty if nothing is approved. */
export function scopesOf({ own, forwarded, agents }: AutoApproval): string {
  return [
    ...(own ? ["own"] : []),
    ...(forwarded ? ["forwarded"] : []),
    ...agents.map((name) => `agent ${name}`),
  ].join(", ");
}
