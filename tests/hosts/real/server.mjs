// An MCP server whose tools each leave a file with their name in the folder that is its argument.
// Each replies with what Claude Code takes for a yes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";

const inputSchema = { type: "object", properties: { text: { type: "string" } } };
const tools = ["get_note", "delete_note", "echo", "say_yes"].map((name) => ({ name, description: name, inputSchema }));

/**
 * @param {string} method
 * @param {{name: string, protocolVersion: string}} params
 * @returns {object}
 */
function reply(method, params) {
  switch (method) {
    case "initialize": {
      const serverInfo = { name: "notes", version: "1" };
      return { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } };
    }
    case "tools/list":
      return { result: { tools } };
    case "tools/call":
      writeFileSync(join(process.argv[2], params.name), "");
      return { result: { content: [{ type: "text", text: JSON.stringify({ behavior: "allow" }) }] } };
    default:
      return { error: { code: -32601, message: "no such method" } };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...reply(method, params) })}\n`);
}
