import { eventStream, type ModelApi } from "../support/model.ts";

interface Message {
  role: string;
  content: string | { text?: string }[] | null;
}

interface Body {
  messages: Message[];
  tools?: { function: { name: string } }[];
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
      tools: tools.map((tool) => tool.function.name),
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
        ? { delta: { tool_calls: toolCalls }, finish_reason: "tool_calls" }
        : { delta: { content: "done" }, finish_reason: "stop" };
    return eventStream([{ choices: [{ index: 0, ...choice }] }, "[DONE]"]);
  },
};
