import { isAbsolute, join } from "node:path";
import type { ToolCall } from "@earendil-works/pi-ai";
import { type Callable, translateArguments, withTimeoutInSeconds } from "#core/dialects/arguments";
import { splitEcho } from "#core/dialects/echo";
import { meantTool, textEditorTool } from "#core/dialects/names";
import { parsedJson } from "#core/dialects/repair";
import { isObject, type JsonObject } from "#core/json";
import { patchInCommand } from "#core/patch-command";

export interface Catalog {
  /** Every tool that is registered, loaded or not. */
  names(): string[];
  get(name: string): Callable | undefined;
}

export interface Translation {
  readonly name: string;
  readonly arguments: JsonObject;
}

/** A whole call in our names and forms. Undefined if it names no tool of the session, or its arguments cannot be read. */
export function translateCall(call: ToolCall, catalog: Catalog): Translation | undefined {
  const given = call.argumentsError ? rescued(call.argumentsError) : call.arguments;
  if (!isObject(given)) return undefined;
  const { command, ...others } = given;
  const meant = catalog.get(call.name) ? call.name : meantTool(call.name, catalog.names());
  const name = meant ?? textEditorTool(call.name, command);
  const tool = name === undefined ? undefined : catalog.get(name);
  if (!tool) return undefined;
  const input = withTimeoutInSeconds(tool.name, meant ? given : others);
  return { name: tool.name, arguments: translateArguments(tool, input) };
}

/** The `apply_patch` call that a valid input of `bash` stands for, if all that it does is apply a patch. */
export function asPatch(input: JsonObject, resolveWorkdir: (workdir: string) => string): Translation | undefined {
  const patch = patchInCommand(String(input.command));
  if (!patch) return undefined;
  const isRelative = !isAbsolute(patch.workdir) && !patch.workdir.startsWith("~");
  const workdir =
    input.workdir && isRelative ? join(resolveWorkdir(String(input.workdir)), patch.workdir) : patch.workdir;
  return { name: "apply_patch", arguments: { input: patch.input, ...(workdir !== "." && { workdir }) } };
}

/** Arguments that were no JSON object, which pi quotes at the end of its error: one encoded twice or badly, or a bare patch. */
function rescued(error: string): unknown {
  const { written = "" } = splitEcho(error);
  const [text = written] = written.startsWith('"') ? ((parsedJson(`[${written}]`) as unknown[] | undefined) ?? []) : [];
  if (typeof text !== "string") return undefined;
  return text.trimStart().startsWith("*** Begin Patch") ? { input: text } : mended(text);
}

/** The object in a code fence, after a server's empty one, or with a comma or a brace too many at its end. */
function mended(text: string): unknown {
  const bare = text
    .trim()
    .replace(/^(?:\{\}(?=\s*\{)|```(?:json)?)|```$/g, "")
    .trim();
  if (bare === "null") return {};
  return [bare, bare.replace(/,\s*\}$/, "}"), bare.replace(/\}$/, "")].values().map(parsedJson).find(Boolean);
}
