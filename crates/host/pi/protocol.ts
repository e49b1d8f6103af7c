// The part of docs/reference/protocol.md that the extension uses.

export type Action = "allow" | "ask" | "deny";

export interface Start {
  sessionId: string;
  project: string;
  canPrompt: boolean;
  parentSessionId?: string;
  host: "pi";
  agentDir: string;
  freeReads: string[];
  queriesOnly?: boolean;
  hasLinks: true;
  autoApprove: AutoApproval;
}

export interface AutoApproval {
  own: boolean;
  forwarded: boolean;
  agents: string[];
}

export interface LinkAnswer {
  kind?: string;
  reason?: string;
  units?: string[];
}

export interface Call {
  tool: string;
  input: object;
  agent?: string;
  toolCallId: string;
  skills: { name: string; path: string }[];
  path?: string;
  preview?: string;
  canConfine?: boolean;
  timeoutMs?: number;
}

export interface Outcome {
  action: Action;
  reason: string;
  resolution: string;
  denialReason?: string;
  /** What to run in the place of the call's own command, so that it is confined. */
  command?: string;
  /** What `ended` is to be told, once the call has. */
  snapshot?: string;
}

/** What a tool has printed. The model reads the texts, and Pi's screen and scripts the rest. */
export interface Printed {
  texts: string[];
  details?: unknown;
  structuredContent?: unknown;
}

export interface Subject {
  surface: string;
  value: string;
  origin: string | null;
  matchedPattern: string | null;
}

export interface Question {
  message: string;
  surface?: string;
  value?: string;
  agent?: string;
}

export interface Names {
  tools: string[];
  skills: string[];
}

export interface Lines {
  lines: string[];
}

export interface TrustOffer extends Lines {
  digest: string;
  declined: boolean;
}

/** Each method's parameters and result. */
export interface Methods {
  start: [Start, { protocolVersion: number }];
  shutdown: [object, null];
  authorize: [Call, Outcome];
  authorizeSkill: [{ name: string; agent?: string }, Outcome];
  ask: [Question, Outcome];
  hidden: [Names & { agent?: string }, Names];
  checkSurface: [
    { surface: string; value?: string; agent?: string },
    Subject & { action: Action; ruleReason: string | null; source: string },
  ];
  toolPermission: [{ tool: string; agent?: string }, { action: Action }];
  filterGrep: [Call & { output: string }, { output: string | null }];
  mask: [{ output: Printed; agent?: string }, { output: Printed | null }];
  autoApprove: [AutoApproval, null];
  log: [{ event: string; details?: object; debug: boolean }, null];
  ended: [{ snapshot: string }, null];
  "undo.offer": [{ id?: string }, (Lines & { id: string; digest: string }) | null];
  "undo.apply": [{ id: string; digest: string }, Lines];
  "grants.list": [object, { grants: { id: string; scope: string; text: string }[] }];
  "grants.revoke": [{ id: string }, { revoked: boolean }];
  "config.show": [{ agent?: string }, Lines];
  "config.paths": [object, Lines];
  "config.set": [{ key: Toggle; value: boolean }, Lines];
  "config.reset": [object, Lines];
  "trust.offer": [object, TrustOffer | null];
  "trust.answer": [{ digest: string; trusted: boolean }, Lines];
  reload: [object, null];
}

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M][0];
export type Result<M extends Method> = Methods[M][1];

export type AnswerName =
  "once" | "session" | "sessionBoth" | "subagent" | "project" | "everywhere" | "deny";

export interface Answer {
  answer: AnswerName;
  reason?: string;
  wholeServer?: boolean;
  patterns?: string[];
}

export interface Prompt extends Subject {
  requestId: string;
  source: string;
  tool: string;
  toolCallId: string | null;
  agentName: string | null;
  facts: Record<"command" | "preview" | "path" | "skillName" | "target", string | null> & {
    units: string[];
  };
  /** The link that is consulted, in place of the person. */
  link?: string;
  forwarding: { requesterSessionId: string; requesterAgentName: string | null } | null;
  title: string;
  call: string[];
  asks: string[];
  grants: string[];
  serverGrants: string[];
  message: string;
  answers: AnswerName[];
  serverAnswers: AnswerName[];
}

export type Toggle = "yoloMode" | "permissionReviewLog" | "debugLog" | "doublePressToConfirm";

export interface Settings extends Record<Toggle, boolean> {
  permissionDialogKeys: Record<
    | "approve"
    | "approveSession"
    | "approveSessionBoth"
    | "approveAlways"
    | "deny"
    | "denyWithReason",
    string
  >;
  promptNotifications: ("bell" | "osc9" | "osc777")[];
  promptTimeoutMs: number | null;
  promptMaxRows: number;
  promptFieldMaxWidth: number;
}

export interface Config {
  settings: Settings;
  problems: { severity: "warning" | "error"; text: string; hint: string | null }[];
}

export type Notice =
  | {
      method: "decision";
      params: Subject & { result: Action; resolution: string; agentName: string | null };
    }
  | { method: "config"; params: Config }
  | { method: "warning"; params: { message: string } };

export interface Response {
  method?: undefined;
  id: number | null;
  result?: unknown;
  error?: { message: string };
}

export type Message =
  | Response
  | Notice
  | { method: "prompt"; id: string; params: Prompt }
  | { method: "link"; id: string; params: Prompt }
  | { method: "promptWithdrawn"; params: { id: string } };
