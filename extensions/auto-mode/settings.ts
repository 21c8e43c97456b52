import { Type } from "typebox";
import type { Setting, Settings } from "#core/config/settings";
import type { Guidance } from "./classifier.ts";

export const DEFAULT_TIMEOUT_S = 45;

function sentences(key: string, description: string) {
  return {
    key: `autoMode.${key}`,
    reach: "user",
    schema: Type.Union([Type.Array(Type.String()), Type.String()], { description, default: [] }),
  } satisfies Setting;
}

export const ENVIRONMENT = sentences(
  "environment",
  "Tells the classifier which hosts, repositories and accounts are yours.",
);
export const ALLOW = sentences("allow", "Actions that the classifier should treat as routine.");
export const SOFT_DENY = sentences("soft_deny", "Actions that the classifier blocks unless you asked for them.");
export const HARD_DENY = sentences("hard_deny", "Actions that the classifier blocks whatever you asked for.");

export const TIMEOUT = {
  key: "autoMode.timeout",
  reach: "user",
  schema: Type.Number({
    description: "Seconds that the classifier has for each reply. After that the call is blocked.",
    exclusiveMinimum: 0,
    maximum: 600,
    default: DEFAULT_TIMEOUT_S,
  }),
} satisfies Setting;

/** The lists of every file add up. The built-in rules always apply, so Claude Code's `$defaults` entry says nothing. */
export function readGuidance(settings: Settings): Guidance {
  const list = (setting: typeof ALLOW): string[] => [
    ...new Set(settings.all(setting).flatMap(({ value }) => [value].flat().filter((entry) => entry !== "$defaults"))),
  ];
  return { environment: list(ENVIRONMENT), allow: list(ALLOW), soft_deny: list(SOFT_DENY), hard_deny: list(HARD_DENY) };
}
