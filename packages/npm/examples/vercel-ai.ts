// A coding agent on Vercel's `ai`, whose own approvals put askfirst's questions.
//
// npm install ai @ai-sdk/openai zod; OPENAI_API_KEY=... node vercel-ai.ts "tidy up this repository"

import { createInterface } from "node:readline";

import { openai } from "@ai-sdk/openai";
import { generateText, type ModelMessage, stepCountIs, tool } from "ai";
import { Gate } from "askfirst";
import { z } from "zod";

const gate = new Gate({ name: "vercel-ai" });
const reasons = new Map<string, string>();
const approved = new Set<string>();

const shell = tool({
  description: "Runs bash text in the repository.",
  inputSchema: z.object({ command: z.string() }),
  needsApproval: async (args, { toolCallId }) => {
    const { verdict, reason } = await gate.check("shell", args);
    reasons.set(toolCallId, reason);
    return verdict === "ask";
  },
  // A yes counts only for the call that the user was shown.
  execute: ({ command }, { toolCallId, abortSignal }) =>
    gate.shell(command, { ask: () => approved.delete(toolCallId), signal: abortSignal }),
});

const task = process.argv[2] ?? "";
const messages: ModelMessage[] = [{ role: "user", content: task }];
const terminal = createInterface({ input: process.stdin });
const typed = terminal[Symbol.asyncIterator]();
await gate.beginTurn(task);
for (;;) {
  const result = await generateText({ model: openai("gpt-5"), tools: { shell }, messages, stopWhen: stepCountIs(50) });
  messages.push(...result.responseMessages);
  const requests = result.content.filter((part) => part.type === "tool-approval-request");
  if (requests.length === 0) {
    console.log(result.text);
    break;
  }
  for (const { approvalId, toolCall } of requests) {
    console.log("%j\n%j\nRun it? [y/N]", toolCall.input, reasons.get(toolCall.toolCallId));
    const isYes = (await typed.next()).value === "y";
    if (isYes) approved.add(toolCall.toolCallId);
    messages.push({ role: "tool", content: [{ type: "tool-approval-response", approvalId, approved: isYes }] });
  }
}
terminal.close();
await gate.close();
