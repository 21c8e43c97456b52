import type { TrustItem } from "#core/config/trust";
import type { Host } from "#core/host";
import { isObject } from "#core/json";
import { displayPath } from "#core/paths";
import type { Project } from "#core/project";
import { revealedText } from "#core/safe-text";
import type { ChoiceSpec } from "#ui/choice";
import { ADDITIONAL_DIRECTORIES, ALLOW, DEFAULT_MODE } from "./settings.ts";

export type TrustAnswer = "always" | "run" | "no";

const HEADINGS: ReadonlyMap<string, string> = new Map([
  [ALLOW.key, "allow rules"],
  [ADDITIONAL_DIRECTORIES.key, "extra directories"],
  [DEFAULT_MODE.key, "starting mode"],
]);

export function trustQuestion(
  { paths }: Host,
  { root }: Project,
  items: readonly TrustItem[],
): ChoiceSpec<TrustAnswer> {
  const lines = items.flatMap((item) => [
    `${HEADINGS.get(item.kind) ?? item.kind} in ${displayPath(item.file, root, paths.home)}`,
    ...(item.lines ?? contentLines(item.content)).map((line) => `  ${line}`),
  ]);
  const body = [`The files in ${root} would switch on:`, ...lines]
    .map((line) => revealedText(line).replaceAll("\n", "\\n"))
    .join("\n");
  return {
    kind: "permission",
    title: "Trust this project?",
    body: () => body,
    choices: [
      { value: "always", label: "Trust, until these change" },
      { value: "run", label: "Trust for this run" },
      { value: "no", label: "No, go on without them" },
    ],
    initial: "no",
    cancel: { value: "no", hint: "no" },
  };
}

function contentLines(content: unknown): string[] {
  const show = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  if (isObject(content)) return Object.entries(content).map(([key, value]) => `${key}=${show(value)}`);
  return [content].flat().map(show);
}
