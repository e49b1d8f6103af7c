// askgate's gate for OpenCode, as `askgate install opencode` wrote it. It runs askgate's hook before
// and after each tool. Whatever goes wrong there blocks the call, or withholds its output.

import { execFile } from "node:child_process";

const PROGRAM = "askgate";
/** The hook itself answers within ten minutes. */
const DEADLINE_MS = 605_000;
/** Both the user's and a project's settings may hold a copy. */
const GATED = Symbol.for("askgate.gated");

type Input = Record<string, unknown>;
type Rules = string | Record<string, string>;

interface Call {
  tool: string;
  sessionID: string;
  callID: string;
}

interface Config {
  mcp?: object;
  shell?: string;
  permission?: Record<string, Rules>;
}

interface Session {
  parentID?: string;
  agent?: string;
}

interface Host {
  directory: string;
  client: {
    session: { get(options: { path: { id: string } }): Promise<{ data?: Session }> };
    postSessionIdPermissionsPermissionId(options: object): Promise<unknown>;
  };
}

interface Event {
  type: string;
  properties: { id?: string; sessionID?: string; permission?: string; tool?: { callID: string } };
}

/** A built-in tool gives `output`, and an MCP tool `content`. */
interface Result {
  output?: unknown;
  content?: unknown;
  structuredContent?: unknown;
}

interface Answer {
  reason?: string;
  hookSpecificOutput?: {
    permissionDecision?: string;
    permissionDecisionReason?: string;
    updatedInput?: Input;
    updatedToolOutput?: Result;
  };
}

function runHook(payload: object, cwd: string, shell: string | undefined): Promise<Answer> {
  const env = { ...process.env, ...(shell && { SHELL: shell }) };
  const options = { cwd, env, timeout: DEADLINE_MS, maxBuffer: Number.POSITIVE_INFINITY };
  return new Promise((resolve, reject) => {
    const child = execFile(PROGRAM, ["hook", "opencode"], options, (error, stdout) => {
      try {
        if (error) throw error;
        resolve(JSON.parse(stdout));
      } catch (fault) {
        reject(new Error(`askgate failed, so this is blocked: run askgate doctor (${fault})`));
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}

/** OpenCode judges each command of a call, so askgate's first line needs a rule. */
function allowFirstLine(config: Config): void {
  const rules = config.permission?.bash ?? {};
  if (rules === "deny") return;
  const own = [PROGRAM, `'${PROGRAM}'`].map((it) => [`exec ${it} run --ticket *`, "allow"]);
  const bash = {
    ...(typeof rules === "string" ? { "*": rules } : rules),
    ...Object.fromEntries(own),
  };
  config.permission = { ...config.permission, bash };
}

export async function askgate({ directory, client }: Host) {
  if (GATED in client) return {};
  Object.assign(client, { [GATED]: true });

  let config: Config = {};
  const agents = new Map<string, string>();
  const roots = new Map<string, string>();
  /** The calls that askgate allowed outright, which OpenCode need not ask about again. */
  const allowed = new Set<string>();
  /** The commands as the model wrote them, of the calls that are confined. */
  const written = new Map<string, unknown>();

  const hook = (hook_event_name: string, fields: object) =>
    runHook({ hook_event_name, ...fields }, directory, config.shell);

  /** A subagent shares the grants and the prompt of the session that started it. */
  async function rootOf(id: string): Promise<string> {
    const known = roots.get(id);
    if (known) return known;
    const { data } = await client.session.get({ path: { id } });
    const root = data?.parentID ? await rootOf(data.parentID) : id;
    roots.set(id, root);
    return root;
  }

  const describe = async ({ tool, sessionID, callID }: Call, input: Input) => ({
    session_id: await rootOf(sessionID),
    agent_type: agents.get(sessionID),
    mcp_servers: Object.keys(config.mcp ?? {}),
    tool_name: tool,
    tool_use_id: callID,
    tool_input: input,
  });

  if (process.env.ASKGATE_TRIAL) {
    const said = await hook("PreToolUse", { tool_name: "bash" }).then(
      (answer) => answer.hookSpecificOutput?.permissionDecision,
      (error: Error) => error.message,
    );
    console.error(said === "deny" ? "askgate: the trial call was denied" : `askgate: ${said}`);
  }

  return {
    async config(loaded: Config) {
      config = loaded;
      allowFirstLine(config);
    },

    async "chat.message"({ sessionID }: Call, { message }: { message: Session }) {
      if (message.agent) agents.set(sessionID, message.agent);
    },

    async "tool.execute.before"(call: Call, { args }: { args: Input }) {
      allowed.delete(call.callID);
      const said = (await hook("PreToolUse", await describe(call, args))).hookSpecificOutput;
      if (said?.permissionDecision === "allow") allowed.add(call.callID);
      else if (said?.permissionDecision) throw new Error(said.permissionDecisionReason);
      if (said?.updatedInput) {
        written.set(call.callID, args.command);
        Object.assign(args, said.updatedInput);
      }
    },

    async "tool.execute.after"(call: Call & { args: Input }, result: Result = {}) {
      allowed.delete(call.callID);
      // The model would otherwise see askgate's first line in its own call, and copy it.
      if (written.has(call.callID)) call.args.command = written.get(call.callID);
      written.delete(call.callID);
      const { output, content, structuredContent } = result;
      const tool_response = { output, content, structuredContent };
      const said = await hook("PostToolUse", {
        ...(await describe(call, call.args)),
        tool_response,
      });
      if (said.reason) throw new Error(said.reason);
      Object.assign(result, said.hookSpecificOutput?.updatedToolOutput);
    },

    async event({ event: { type, properties } }: { event: Event }) {
      const { id, sessionID, permission, tool } = properties ?? {};
      if (type !== "permission.asked" || permission === "doom_loop") return;
      if (!tool || !allowed.has(tool.callID)) return;
      const reply = { path: { id: sessionID, permissionID: id }, body: { response: "once" } };
      await client.postSessionIdPermissionsPermissionId(reply).catch(() => {});
    },

    async dispose() {
      const sessions = [...new Set(roots.values())];
      await Promise.allSettled(sessions.map((session_id) => hook("SessionEnd", { session_id })));
    },
  };
}
