import { eventStream, type ModelApi } from "./model.ts";

interface Message {
  role: string;
  content: string | { text?: string }[] | null;
}

export interface Body {
  messages: Message[];
  tools?: { function?: { name: string } }[];
}

function textOf({ content }: Message): string {
  return Array.isArray(content)
    ? content.map((part) => part.text ?? "").join("\n")
    : (content ?? "");
}

/** OpenAI's chat completions, streamed. */
export const chatApi: ModelApi<Body> = {
  read(path, { messages, tools = [] }) {
    if (path !== "/v1/chat/completions") return undefined;
    return {
      system: messages
        .filter(({ role }) => role === "system" || role === "developer")
        .map(textOf)
        .join("\n"),
      tools: tools.flatMap((tool) => tool.function?.name ?? []),
      messages: messages.flatMap((message) => {
        return message.role === "user" || message.role === "tool"
          ? { from: message.role, text: textOf(message) }
          : [];
      }),
    };
  },

  reply(calls) {
    const toolCalls = calls.map(({ id, tool, input }, index) => {
      return {
        index,
        id,
        type: "function",
        function: { name: tool, arguments: JSON.stringify(input) },
      };
    });
    const choice =
      calls.length > 0
        ? { delta: { role: "assistant", tool_calls: toolCalls }, finish_reason: "tool_calls" }
        : { delta: { role: "assistant", content: "done" }, finish_reason: "stop" };
    return eventStream([{ id: "c", choices: [{ index: 0, ...choice }] }, "[DONE]"]);
  },
};
