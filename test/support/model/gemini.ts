import { type Api, type Json, textIn } from "./request.ts";

export const gemini: Api = {
  name: "gemini",
  path: /:streamGenerateContent/,
  parse: (body, url) => ({
    model: /models\/([^:]+)/.exec(url)?.[1] ?? "",
    system: textIn(body.systemInstruction?.parts),
    tools: (body.tools ?? []).flatMap((tool: Json) => tool.functionDeclarations ?? []).map(({ name }: Json) => name),
    messages: body.contents.map(({ role, parts }: Json) => ({
      role: role === "model" ? "assistant" : "user",
      text: textIn(parts),
      results: parts
        .flatMap((part: Json) => part.functionResponse ?? [])
        .map(({ id, response }: Json) => ({
          id,
          text: response.output ?? response.error,
          isError: "error" in response,
        })),
    })),
  }),
  stream({ thinking, text, calls, usage, end }) {
    const parts = [
      ...(thinking ? [{ text: thinking, thought: true }] : []),
      ...(text ? [{ text }] : []),
      ...calls.map(({ id, name, input }) => ({ functionCall: { id, name, args: input } })),
    ];
    const usageMetadata = {
      promptTokenCount: usage.input + usage.cacheRead,
      cachedContentTokenCount: usage.cacheRead,
      candidatesTokenCount: usage.output,
      totalTokenCount: usage.input + usage.cacheRead + usage.output,
    };
    return {
      content: [{ candidates: [{ content: { role: "model", parts } }] }],
      closing: [{ candidates: [{ finishReason: end === "length" ? "MAX_TOKENS" : "STOP" }], usageMetadata }],
    };
  },
};
