/** Has a model find the questions in a reply. */
import type { Api, AssistantMessage, Model, ThinkingLevel } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Core } from "#core/core";
import { isObject, parseJson } from "#core/json";
import { askSideModel, type SideCall } from "#core/side-model";
import { textOf } from "#core/tool";
import defaultPrompt from "./extract.md";
import { prose, type Question, toQuestion, withoutOwnAnswerOptions } from "./questions.ts";
import { extractionModels, extractionPrompt } from "./settings.ts";
import { STRINGS } from "./strings.ts";

const REPORT_TOOL = {
  name: "report_questions",
  description: "Report the questions that the message asks.",
  parameters: Type.Object({
    questions: Type.Array(
      Type.Object({
        question: Type.String(),
        header: Type.Optional(Type.String()),
        context: Type.Optional(Type.String()),
        multiSelect: Type.Optional(Type.Boolean()),
        options: Type.Optional(
          Type.Array(Type.Object({ label: Type.String(), description: Type.Optional(Type.String()) })),
        ),
      }),
    ),
  }),
};
const AS_TOOL_CALL = `Reply with one call to ${REPORT_TOOL.name}.`;
const AS_JSON =
  'Reply with JSON only: {"questions": [{"question": "", "header": "", "context": "", "multiSelect": false, "options": [{"label": "", "description": ""}]}]}';

export interface Extractor {
  readonly model: Model<Api>;
  readonly reasoning?: ThinkingLevel;
}

/** The first configured model that has credentials, else the session's. */
export function chooseExtractor({ family }: Core, ctx: ExtensionContext): Extractor | undefined {
  for (const { provider, id } of family.settings.get(extractionModels) ?? []) {
    const [, name = id, level = "off"] = /^(.+):(off|minimal|low|medium|high|xhigh)$/.exec(id) ?? [];
    const model = ctx.modelRegistry.find(provider, name);
    if (!model || !ctx.modelRegistry.hasConfiguredAuth(model)) continue;
    return level === "off" ? { model } : { model, reasoning: level as ThinkingLevel };
  }
  return ctx.model && { model: ctx.model };
}

/** Tries a tool call, then plain JSON for a model that cannot make one. Throws if neither gives a list. */
export async function extractQuestions(
  core: Core,
  ctx: ExtensionContext,
  { model, reasoning, reply, signal }: Extractor & { reply: string; signal?: AbortSignal },
): Promise<Question[]> {
  const prompt = core.family.settings.get(extractionPrompt)?.trim() || defaultPrompt.trim();
  async function attempt(format: string, tools?: SideCall["tools"]): Promise<unknown[] | undefined> {
    const content = `<message>\n${reply}\n</message>\n\n${format}`;
    const answer = await askSideModel(core, ctx, {
      purpose: "answer",
      model,
      systemPrompt: prompt,
      messages: [{ role: "user", content, timestamp: Date.now() }],
      tools,
      options: { signal, reasoning },
    });
    return listIn(answer);
  }
  const called = await attempt(AS_TOOL_CALL, [REPORT_TOOL]).catch((error) => {
    if (signal?.aborted) throw error;
    return undefined; // Some servers refuse any request with tools. A lasting failure shows in the next attempt.
  });
  const list = called ?? (await attempt(AS_JSON));
  if (!list) throw new Error(STRINGS.noList(model.id));
  return list.map(tidied).filter(({ question }) => question);
}

function listIn({ content }: AssistantMessage): unknown[] | undefined {
  const calls = content.flatMap((part) => (part.type === "toolCall" ? [part.arguments.questions] : []));
  for (const candidate of [...calls, textOf(content)]) {
    const value = typeof candidate === "string" ? jsonIn(candidate) : candidate;
    const list = isObject(value) ? value.questions : value;
    if (Array.isArray(list)) return list;
  }
  return undefined;
}

/** The JSON in a text that may have a code fence or a sentence around it. */
function jsonIn(text: string): unknown {
  const spans = [
    /```(?:json)?\s*\n(.*?)\n\s*```/s.exec(text)?.[1],
    /[[{].*[\]}]/s.exec(text)?.[0],
    /\{.*\}/s.exec(text)?.[0],
  ];
  return spans.map((span = "") => parseJson(span)).find((value) => value !== undefined);
}

function tidied(raw: unknown, index: number): Question {
  const { options, allowSkip, ...question } = withoutOwnAnswerOptions(toQuestion(raw, index));
  const context = isObject(raw) ? prose(raw.context) : "";
  const distinct = options.filter(({ label }, at) => label && options.findIndex((one) => one.label === label) === at);
  return {
    ...question,
    ...(context && { context }),
    multiSelect: question.multiSelect && distinct.length > 0,
    options: distinct,
  };
}
