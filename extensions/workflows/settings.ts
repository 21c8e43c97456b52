import { Type } from "typebox";
import type { Setting } from "#core/config/settings";

export const MAX_COMPUTE_SECONDS = {
  key: "workflows.maxComputeSeconds",
  schema: Type.Number({
    description: "How long a workflow script may compute without waiting for an agent, before it is stopped.",
    exclusiveMinimum: 0,
    default: 10,
  }),
} satisfies Setting;

export const DEFAULT_COMPUTE_SECONDS = 10;
