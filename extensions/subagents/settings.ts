import { Type } from "typebox";
import type { Setting } from "#core/config/settings";

export const DEFAULT_LIMITS = { depth: 2, concurrent: 16, total: 2000, idleSeconds: 600 };

export const defaultModel = {
  key: "subagents.model",
  schema: Type.String({
    description: "The model of a subagent whose call and definition name none. /subagent sets it.",
    default: "inherit",
  }),
} satisfies Setting;

export const maxDepth = {
  key: "subagents.maxDepth",
  schema: Type.Integer({
    description: "How deep agents may nest. With 1, subagents cannot delegate; with 0, there are none.",
    minimum: 0,
    default: DEFAULT_LIMITS.depth,
  }),
} satisfies Setting;

export const maxConcurrent = {
  key: "subagents.maxConcurrent",
  schema: Type.Integer({
    description: "How many agents work at once. The rest are queued.",
    minimum: 1,
    default: DEFAULT_LIMITS.concurrent,
  }),
} satisfies Setting;

export const maxTotal = {
  key: "subagents.maxTotal",
  schema: Type.Integer({
    description: "How many times a session and its agents may start or resume an agent.",
    minimum: 0,
    default: DEFAULT_LIMITS.total,
  }),
} satisfies Setting;

export const maxCostUsd = {
  key: "subagents.maxCostUsd",
  schema: Type.Number({
    description: "What all agents of a session may spend together, in US dollars. 0 means no limit.",
    minimum: 0,
    default: 0,
  }),
} satisfies Setting;

export const idleTimeoutSeconds = {
  key: "subagents.idleTimeoutSeconds",
  schema: Type.Number({
    description: "An agent fails after this long without a sign of life. 0 means never.",
    minimum: 0,
    maximum: 86_400,
    default: DEFAULT_LIMITS.idleSeconds,
  }),
} satisfies Setting;
