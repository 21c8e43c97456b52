import { type Api, type Json, textIn } from "./request.ts";

const partsOf = (content: Json, type: string): Json[] =>
  Array.isArray(content) ? content.filter((part) => part.type === type) : [];

function activeTools(body: Json): string[] {
  const tools = new Set<string>(body.tools?.flatMap((tool: Json) => (tool.defer_loading ? [] : tool.name)));
  for (const { content } of body.messages) {
    for (const { tool } of partsOf(content, "tool_removal")) tools.delete(tool.name);
    for (const { tool } of partsOf(content, "tool_addition")) tools.add(tool.name ?? tool.definition.name);
  }
  return [...tools];
}

export const anthropic: Api = {
  name: "anthropic",
  path: /\/messages(\?|$)/,
  parse: (body) => ({
    model: body.model,
    system: textIn(body.system),
    tools: activeTools(body),
    messages: body.messages.map(({ role, content }: Json) => ({
      role,
      text: textIn(content),
      results: partsOf(content, "tool_result").map((part) => ({
        id: part.tool_use_id,
        text: textIn(part.content),
        isError: part.is_error === true,
      })),
    })),
  }),
  stream({ thinking, text, calls, usage, end }, model) {
    const blocks: Json[][] = [];
    if (thinking) {
      blocks.push([
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking },
        { type: "signature_delta", signature: "c2lnbmVk" },
      ]);
    }
    if (text)
      blocks.push([
        { type: "text", text: "" },
        { type: "text_delta", text },
      ]);
    for (const { id, name, input } of calls) {
      blocks.push([
        { type: "tool_use", id, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]);
    }
    const tokens = {
      input_tokens: usage.input,
      output_tokens: usage.output,
      cache_read_input_tokens: usage.cacheRead,
      cache_creation_input_tokens: usage.cacheWrite,
    };
    const stop_reason = end === "length" ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn";
    return {
      content: [
        { type: "message_start", message: { id: "msg_1", role: "assistant", model, content: [], usage: tokens } },
        ...blocks.flatMap(([content_block, ...deltas], index) => [
          { type: "content_block_start", index, content_block },
          ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
          { type: "content_block_stop", index },
        ]),
      ],
      closing: [{ type: "message_delta", delta: { stop_reason }, usage: tokens }, { type: "message_stop" }],
    };
  },
};
