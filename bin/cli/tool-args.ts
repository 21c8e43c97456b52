import { ownToolName } from "#core/claude-names";
import { TOOL_NAME as ASK_TOOL } from "../../extensions/ask-user/questions.ts";
import type { Arguments } from "./arguments.ts";
import { STRUCTURED_OUTPUT } from "./script/structured-output.ts";

/** `--tools`, `--exclude-tools` and `--no-tools` as pi's flags. A tool that another flag asks for stays on offer. */
export function toolArgs({ tools, noTools, excludedTools = [], jsonSchema, onQuestion }: Arguments): string[] {
  const words = tools?.join() === "default" ? undefined : tools;
  const signed = (sign: string): string[] =>
    (words ?? []).flatMap((word) => (word.startsWith(sign) ? ownName(word.slice(1)) : []));
  const [added, removed] = [signed("+"), signed("-")];
  const listed = (words ?? []).filter((word) => !/^[+-]/.test(word)).map(ownName);
  const needed = [...(jsonSchema ? [STRUCTURED_OUTPUT] : []), ...(onQuestion ? [ASK_TOOL] : [])];
  const isAllowList = noTools || listed.length > 0 || words?.length === 0;
  const offered = isAllowList ? [...listed, ...added, ...needed] : added.map((name) => `+${name}`);
  // pi's own `-name` changes only its defaults, and leaves a tool that an extension registers, as ours all are.
  const excluded = [...excludedTools.map(ownName), ...removed];
  // Any list keeps the tools of MCP servers.
  if (noTools && !words && offered.length > 0) excluded.push("mcp__*");
  return [
    ...(offered.length > 0 ? ["--tools", offered.join()] : isAllowList ? ["--no-tools"] : []),
    ...(excluded.length > 0 ? ["--exclude-tools", excluded.join()] : []),
  ];
}

function ownName(name: string): string {
  return ownToolName(name) ?? name;
}
