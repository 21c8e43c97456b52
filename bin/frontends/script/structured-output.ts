import type { TSchema } from "typebox";
import { parseJsonObject } from "#core/config/json-file";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { JsonObject } from "#core/json";
import { goOnWith } from "#core/notices";
import { check } from "#core/schema";
import { textResult } from "#core/tool";
import { usageError } from "../../cli/exit.ts";
import type { Turns } from "./turns.ts";

export const STRUCTURED_OUTPUT = "StructuredOutput";

/** Calls that do not fit the schema, and replies that end without a call. */
const MAX_MISSES = 5;

export function parseSchema(text: string): JsonObject {
  const parsed = parseJsonObject(text);
  if (parsed.status === "broken") throw usageError(`--json-schema is not a JSON object (${parsed.problem}).`);
  if ((parsed.value.type ?? "object") !== "object") {
    throw usageError('--json-schema must have "type": "object". Put a list or a single value in a property.');
  }
  try {
    check(parsed.value as TSchema, {});
  } catch (error) {
    throw usageError(`--json-schema cannot be used: ${errorMessage(error)}`);
  }
  return { type: "object", ...parsed.value };
}

/** Has the model give its answer as the input of a tool, which pi validates against the schema. */
export function installStructuredOutput({ pi, tools }: Core, turns: Turns, schema: JsonObject): void {
  let misses = 0;
  const mayTryAgain = (): boolean => {
    if (++misses < MAX_MISSES) return true;
    turns.fail({
      cause: "structured-output",
      message: `The model gave no answer that fits --json-schema in ${MAX_MISSES} tries.`,
    });
    return false;
  };

  tools.add({
    name: STRUCTURED_OUTPUT,
    label: STRUCTURED_OUTPUT,
    description: "Returns your final answer to the program that called you. Call it once, as your last action.",
    parameters: schema as TSchema,
    access: () => [],
    async execute({ input: answer }) {
      turns.current().structured = answer;
      return { ...textResult("The answer was returned."), terminate: true };
    },
  });
  pi.on(
    "tool_execution_end",
    ({ toolName, isError }) => void (toolName === STRUCTURED_OUTPUT && isError && mayTryAgain()),
  );
  pi.on("agent_before_settle", ({ outcome, entries, continue: goesOn }) => {
    if (outcome !== "completed" || goesOn || turns.current().structured !== undefined || !mayTryAgain())
      return undefined;
    return goOnWith(entries, `Only an answer given through ${STRUCTURED_OUTPUT} reaches the caller. Call it now.`);
  });
  pi.on("agent_settled", () => {
    misses = 0;
  });
}
