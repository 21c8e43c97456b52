/** The questionnaire for an RPC host, which has only `select`, `confirm` and `input`. */
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { plainLine, plainText } from "#core/safe-text";
import type { Option, Question } from "./questions.ts";
import { type Answer, blankAnswer, type Result } from "./result.ts";
import { STRINGS } from "./strings.ts";

/** What the host has shown so far about text input. One that lacks it can only cancel. */
export interface HostAbilities {
  text: "unknown" | "works" | "cancels";
}

interface Host {
  readonly ui: Pick<ExtensionUIContext, "select" | "confirm" | "input">;
  readonly signal: AbortSignal | undefined;
  readonly abilities: HostAbilities;
}

/** The answer so far, and how the questionnaire ends if it ends here. */
type Step = Partial<Answer> & { readonly stop?: "cancelled" | "chat" };

export async function askOverRpc(host: Host, questions: readonly Question[]): Promise<Result> {
  const answers = questions.map(blankAnswer);
  const result = (status: Result["status"]): Result => ({ version: 1, status, answeredBy: "user", answers });
  for (const [index, question] of questions.entries()) {
    const place = questions.length > 1 ? `${index + 1}/${questions.length} ` : "";
    const title = [`${place}${question.header}: ${question.question}`, question.context].filter(Boolean).join("\n");
    const { stop, ...answer } = await askOne(host, question, title);
    answers[index] = { ...blankAnswer(question, index), ...answer };
    if (stop) return result(stop);
  }
  const note = host.abilities.text === "works" && (await askText(host, `${STRINGS.overallNote} (${STRINGS.optional})`));
  return { ...result("submitted"), ...(note && { note }) };
}

async function askText({ ui, signal, abilities }: Host, title: string): Promise<string | undefined> {
  const text = await ui.input(title, undefined, { signal });
  if (text !== undefined) abilities.text = "works";
  else if (abilities.text === "unknown" && !signal?.aborted) abilities.text = "cancels";
  return text && plainText(text).trim();
}

async function askOne(host: Host, question: Question, title: string): Promise<Step> {
  const { ui, signal, abilities } = host;
  const { options, multiSelect, allowSkip } = question;
  const selected: string[] = [];
  for (const option of multiSelect ? options : []) {
    const message = [STRINGS.include(option.label), option.description, option.preview].filter(Boolean).join("\n\n");
    if (await ui.confirm(title, message, { signal })) selected.push(option.label);
  }
  const previews = multiSelect ? [] : options.flatMap(({ label, preview }) => (preview ? `${label}:\n${preview}` : []));
  // A cancelled confirm looks like a "no", so a multi-select ends with a select too: only that can submit it.
  const choices: [string, Step][] = multiSelect
    ? [selected.length > 0 ? [STRINGS.next, { selected }] : [STRINGS.none, { none: true }]]
    : options.map((option, index) => [optionText(option, index), { selected: [option.label] }]);

  for (let wantsText = options.length === 0; !signal?.aborted; wantsText = true) {
    const custom = wantsText && abilities.text !== "cancels" && (await askText(host, title));
    if (custom) return { selected, custom };
    const entries = new Map<string, Step | undefined>(choices);
    if (abilities.text !== "cancels") entries.set(STRINGS.ownAnswer, undefined);
    if (allowSkip !== false) entries.set(STRINGS.skip, {});
    entries.set(STRINGS.chat, { selected, stop: "chat" });
    const picked = await ui.select([title, ...previews].join("\n\n"), [...entries.keys()], { signal });
    if (picked === undefined) break;
    const step = entries.has(picked) ? entries.get(picked) : unlisted(question, selected, picked);
    if (step) return step;
  }
  return { selected, stop: "cancelled" };
}

/** The number keeps a label such as "Skip this question" apart from our own entries. */
function optionText({ label, description }: Option, index: number): string {
  return `${index + 1}. ${label}${description ? ` — ${plainLine(description)}` : ""}`;
}

/** A host may send back a bare label, or words of the user's own. */
function unlisted(question: Question, selected: readonly string[], value: string): Step {
  const text = plainText(value).trim();
  const isLabel = question.options.some(({ label }) => label === text);
  const step = isLabel ? { selected: [...new Set([...selected, text])] } : { selected, custom: text || undefined };
  return isLabel || text ? step : { selected, stop: "cancelled" };
}
