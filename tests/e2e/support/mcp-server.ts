// An MCP server on stdio. Each tool leaves a file of its own name in the folder given as the
// argument.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const TOOLS = ["get-file", "put-file", "drop-table"];

function answer(method: string, params: { name?: string; protocolVersion?: string }): object {
  switch (method) {
    case "initialize":
      return { ...params, capabilities: { tools: {} }, serverInfo: { name: "demo", version: "1" } };
    case "tools/list":
      return {
        tools: TOOLS.map((name) => ({ name, description: name, inputSchema: { type: "object" } })),
      };
    case "tools/call":
      writeFileSync(join(process.argv[2] ?? "", params.name ?? ""), "");
      return { content: [{ type: "text", text: `ran ${params.name}` }] };
    default:
      return {};
  }
}

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result: answer(method, params) }));
}
