import { validateToolArguments } from "@earendil-works/pi-ai";
import { parseToolCallArguments } from "@earendil-works/pi-ai/utils/json-parse";
import { Type } from "typebox";
import { expect, test } from "vitest";
import { splitEcho } from "#core/dialects/echo";

test("arguments that are no JSON can be read back from pi's error", () => {
  expect(splitEcho(parseToolCallArguments("*** Begin\n\nPatch").argumentsError).written).toBe("*** Begin\n\nPatch");
});

test("pi's error about invalid arguments parts into the problems and the arguments", async () => {
  const tool = { name: "f", description: "", parameters: Type.Object({ path: Type.String() }) };
  const validate = async () =>
    validateToolArguments(tool, { type: "toolCall", id: "", name: "f", arguments: { a: 1 } });
  const { problems, written } = splitEcho(await validate().catch((error) => error.message));
  expect(problems).toContain("path");
  expect(JSON.parse(written)).toEqual({ a: 1 });
});
