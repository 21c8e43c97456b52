import { Type } from "typebox";
import type { Setting } from "#core/config/settings";

export const EXCLUDES = {
  key: "claudeMdExcludes",
  schema: Type.Union([Type.Array(Type.String()), Type.String()], {
    description: "Globs for the absolute paths of instruction files to leave out. Managed files cannot be excluded.",
    default: [],
  }),
  reach: "any",
} satisfies Setting;

export const AUTO_MEMORY = {
  key: "autoMemoryEnabled",
  schema: Type.Boolean({ description: "Give the model the project's memory folder and its index.", default: true }),
  reach: "any",
} satisfies Setting;

export const GIT_SNAPSHOT = {
  key: "includeGitInstructions",
  schema: Type.Boolean({ description: "Tell the model the branch, changes and latest commits.", default: true }),
  reach: "any",
} satisfies Setting;
