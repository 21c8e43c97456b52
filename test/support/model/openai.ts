import { type Api, type Json, type Message, textIn } from "./request.ts";

const isInstruction = ({ role }: Json) => role === "system" || role === "developer";

function split(items: Json[], resultOf: (item: Json) => [id: string, output: Json] | false) {
  const lead = items[0] && isInstruction(items[0]) ? 1 : 0;
  const messages = items.slice(lead).map((item): Message => {
    const result = resultOf(item);
    if (result)
      return { role: "user", text: "", results: [{ id: result[0], text: textIn(result[1]), isError: false }] };
    return {
      role: isInstruction(item) ? "system" : (item.role ?? "assistant"),
      text: textIn(item.content),
      results: [],
    };
  });
  return { system: lead ? textIn(items[0].content) : "", messages };
}

export const openaiChat: Api = {
  name: "openai-chat",
  path: /\/chat\/completions$/,
  parse: (body) => ({
    model: body.model,
    tools: (body.tools ?? []).map((tool: Json) => tool.function.name),
    ...split(body.messages, (item) => item.role === "tool" && [item.tool_call_id, item.content]),
  }),
  stream({ thinking, text, calls, usage, end }, model) {
    const chunk = (delta: Json, finish_reason: string | null = null) => ({
      id: "chatcmpl-1",
      model,
      choices: [{ index: 0, delta, finish_reason }],
    });
    const tool_calls = calls.map(({ id, name, input }, index) => ({
      index,
      id,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }));
    const tokens = {
      prompt_tokens: usage.input + usage.cacheRead,
      completion_tokens: usage.output,
      prompt_tokens_details: { cached_tokens: usage.cacheRead },
    };
    return {
      content: [
        chunk({ role: "assistant", reasoning_content: thinking }),
        chunk({ content: text }),
        ...tool_calls.map((each) => chunk({ tool_calls: [each] })),
      ],
      closing: [
        { ...chunk({}, end === "length" ? "length" : calls.length > 0 ? "tool_calls" : "stop"), usage: tokens },
        "[DONE]",
      ],
    };
  },
};

export const openaiResponses: Api = {
  name: "openai-responses",
  path: /\/responses$/,
  parse: (body) => ({
    model: body.model,
    tools: [body, ...body.input].flatMap(({ tools = [] }) => tools.map((tool: Json) => tool.name ?? tool.type)),
    ...split(
      body.input,
      (item) => /^(function|custom_tool)_call_output$/.test(item.type) && [item.call_id, item.output],
    ),
  }),
  stream({ thinking, text, calls, usage, end }, model) {
    const output: Json[] = [];
    const content: Json[] = [{ type: "response.created", response: { id: "resp_1", model } }];
    const add = (item: Json, empty: Json, kind: string, delta: string) => {
      const at = { output_index: output.push(item) - 1, item_id: item.id };
      content.push(
        { type: "response.output_item.added", ...at, item: { ...item, ...empty } },
        { type: `response.${kind}.delta`, ...at, delta },
        { type: "response.output_item.done", ...at, item },
      );
    };
    if (thinking) {
      const summary = [{ type: "summary_text", text: thinking }];
      add({ type: "reasoning", id: "rs_1", summary }, { summary: [] }, "reasoning_summary_text", thinking);
    }
    if (text) {
      const message = { type: "message", id: "msg_1", role: "assistant", content: [{ type: "output_text", text }] };
      add(message, { content: [] }, "output_text", text);
    }
    for (const { id, name, input } of calls) {
      const item = { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: JSON.stringify(input) };
      add(item, { arguments: "" }, "function_call_arguments", item.arguments);
    }
    const status = end === "length" ? "incomplete" : "completed";
    const response = {
      id: "resp_1",
      status,
      output,
      ...(end === "length" && { incomplete_details: { reason: "max_output_tokens" } }),
      usage: {
        input_tokens: usage.input + usage.cacheRead,
        output_tokens: usage.output,
        total_tokens: usage.input + usage.cacheRead + usage.output,
        input_tokens_details: { cached_tokens: usage.cacheRead },
      },
    };
    return { content, closing: [{ type: `response.${status}`, response }] };
  },
};
