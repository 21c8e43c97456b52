import { Type } from "typebox";
import type { Env } from "#core/process";
import type { Setting, Settings } from "./settings.ts";

export const ENV = {
  key: "env",
  schema: Type.Record(Type.String(), Type.Union([Type.String(), Type.Number(), Type.Boolean()]), {
    description: "Environment variables for commands, hooks and servers.",
    default: {},
  }),
} satisfies Setting;

/** The `env` of every layer, merged. */
export function settingsEnv(settings: Settings): Env {
  const entries = settings.all(ENV).flatMap(({ value }) => Object.entries(value));
  return Object.fromEntries(entries.reverse().map(([name, value]) => [name, String(value)]));
}
