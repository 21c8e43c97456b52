import type { Question } from "#core/questions";
import { plainLine } from "#core/safe-text";
import type { SetupNeeds } from "./needs.ts";

export interface Offer<T> {
  readonly label: string;
  readonly description?: string;
  readonly value: T;
}

/** Asks one question. Gives the chosen offer's value and whatever was typed, or neither if the user left. */
export async function pick<T>(
  { ask }: SetupNeeds,
  question: Omit<Question, "options">,
  offers: readonly Offer<T>[],
): Promise<{ value?: T; typed?: string }> {
  const options = offers.map(({ label, description = "" }) => ({
    label: plainLine(label),
    description: plainLine(description),
  }));
  const result = await ask([{ ...question, options, allowChat: false }], { drafts: false, isMenu: true });
  if (result?.status !== "submitted") return {};
  const { selected = [], custom, draft } = result.answers[0] ?? {};
  const typed = [custom, draft, result.note].filter(Boolean).join("\n");
  return { value: offers[options.findIndex(({ label }) => label === selected[0])]?.value, typed };
}
