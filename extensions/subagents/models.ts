import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Family } from "#core/family";
import { modelAlias, resolveAlias, THINKING_LEVELS } from "#core/models";
import { nameOf } from "#core/outage";
import { defaultModel } from "./settings.ts";

const MAX_SUGGESTIONS = 12;

export interface ModelChoice {
  readonly model: Model<Api>;
  /** From a suffix such as `:high`. */
  readonly effort?: ThinkingLevel;
}

/** Undefined if no connected provider has it. An alias never leaves the session's provider: it inherits instead. */
export function findModel(
  written: string,
  { model: current, modelRegistry }: ExtensionContext,
): ModelChoice | undefined {
  const effort = THINKING_LEVELS.find((level) => written.trim().endsWith(`:${level}`));
  const name = written
    .trim()
    .toLowerCase()
    .replace(effort ? /:\w+$/ : /\[1m\]$/, "");
  if (name === "inherit" || name === "default") return current && { model: current, effort };
  const models = modelRegistry.getAvailable();
  const alias = modelAlias(name);
  if (alias) return current && { model: resolveAlias(alias, current.provider, models) ?? current, effort };
  const byId = models.filter(({ id }) => id.toLowerCase() === name);
  const model =
    byId.find(({ provider }) => provider === current?.provider) ??
    models.find((candidate) => nameOf(candidate).toLowerCase() === name) ??
    byId[0];
  return model && { model, effort };
}

export function unknownModel(name: string, { modelRegistry, model }: ExtensionContext): string {
  const names = modelRegistry.getAvailable().map(nameOf);
  const similar = names.filter((candidate) => candidate.toLowerCase().includes(name.toLowerCase()));
  const own = names.filter((candidate) => candidate.startsWith(`${model?.provider}/`));
  const examples = (similar.length > 0 ? similar : own).slice(-MAX_SUGGESTIONS);
  return `No connected provider has the model "${name}". Use ${["inherit", ...examples].join(", ")}.`;
}

/** The user's choice for all subagents, and where it was made. */
export function configuredModel(family: Family): { name: string; source: string } | undefined {
  const [setting] = family.settings.all(defaultModel);
  if (setting) return { name: setting.value, source: setting.layer.file };
  const name = family.env().CLAUDE_CODE_SUBAGENT_MODEL;
  return name ? { name, source: "CLAUDE_CODE_SUBAGENT_MODEL" } : undefined;
}

/** The first of these standing choices that can be used, else the session's own model. */
export function firstUsable(
  choices: readonly ({ name?: string; source: string } | undefined)[],
  ctx: ExtensionContext,
  warn: (message: string) => void,
): ModelChoice {
  for (const choice of choices) {
    if (!choice?.name) continue;
    const found = findModel(choice.name, ctx);
    if (found) return found;
    warn(`The model "${choice.name}" from ${choice.source} is passed over: no connected provider has it.`);
  }
  if (!ctx.model) throw new Error("No model is selected.");
  return { model: ctx.model };
}
