import { plainLine } from "#core/safe-text";
import type { SetupNeeds, SetupQuestion } from "./needs.ts";

export interface Offer<T> {
  readonly label: string;
  readonly description?: string;
  readonly value: T;
}

/** Asks one question. Gives the chosen offer's value, or what was typed instead, or neither if the user left. */
export async function pick<T>(
  { ask }: SetupNeeds,
  question: Omit<SetupQuestion, "options">,
  offers: readonly Offer<T>[],
): Promise<{ value?: T; typed?: string }> {
  const options = offers.map(({ label, description = "" }) => ({
    label: plainLine(label),
    description: plainLine(description),
  }));
  const outcome = await ask([{ ...question, options, allowChat: false }], { drafts: false });
  const answer = outcome.status === "answered" && outcome.answer.status === "submitted" && outcome.answer.answers[0];
  if (!answer) return {};
  return { value: offers[options.findIndex(({ label }) => label === answer.selected[0])]?.value, typed: answer.custom };
}
