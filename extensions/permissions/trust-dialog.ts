import { basename } from "node:path";
import type { ProjectTrustContext } from "@earendil-works/pi-coding-agent";
import type { ChoiceAsk } from "#core/ask";
import type { TrustItem } from "#core/config/trust";
import type { Host } from "#core/host";
import { isObject } from "#core/json";
import { displayPath } from "#core/paths";
import type { Project } from "#core/project";
import { revealedLine } from "#core/safe-text";
import { type ChoiceSpec, chooseBySelect } from "#ui/choice";
import { wrap } from "#ui/layout";
import { ADDITIONAL_DIRECTORIES, ALLOW, DEFAULT_MODE } from "./settings.ts";

export type TrustAnswer = "always" | "run" | "no";

/** What pi's selector and footer take around the text, when the hints need two lines. */
const SELECTOR_ROWS = 13;
const MIN_PAGE_ROWS = 3;

const HEADINGS: ReadonlyMap<string, string> = new Map([
  [ALLOW.key, "allow rules"],
  [ADDITIONAL_DIRECTORIES.key, "extra directories"],
  [DEFAULT_MODE.key, "starting mode"],
]);

export function trustQuestion({ paths }: Host, { root }: Project, items: readonly TrustItem[]): ChoiceAsk<TrustAnswer> {
  const lines = items.flatMap((item) => [
    `${HEADINGS.get(item.kind) ?? item.kind} in ${displayPath(item.file, root, paths.home)}`,
    ...(item.lines ?? contentLines(item.content)).map((line) => `  ${line}`),
  ]);
  const body = [`${basename(root) || root} would switch on:`, ...lines].map(revealedLine).join("\n");
  return {
    kind: "choice",
    grants: true,
    title: "Trust this project?",
    body,
    choices: [
      { value: "always", label: "Trust, until these change" },
      { value: "run", label: "Trust for this run" },
      { value: "no", label: "No, go on without them" },
    ],
    initial: "no",
    cancel: { value: "no", hint: "no" },
  };
}

/** The question in pi's plain selector, which cannot scroll. It opens on its first row, so that row never trusts. */
export async function askInPages(
  { ui }: ProjectTrustContext,
  request: ChoiceAsk<TrustAnswer>,
  isPaged: boolean,
): Promise<TrustAnswer> {
  const spec: ChoiceSpec<TrustAnswer> = { ...request, kind: "permission", body: () => request.body };
  const choices = spec.choices.toReversed();
  const { columns = 80, rows = 24 } = process.stdout;
  const lines = wrap(spec.body(), columns - 2);
  const room = Math.max(MIN_PAGE_ROWS, rows - SELECTOR_ROWS);
  if (!isPaged || lines.length <= room) return (await chooseBySelect({ ...spec, choices }, ui)).value;
  const pages = Math.ceil(lines.length / room);
  for (let page = 0; ; page = (page + 1) % pages) {
    const { value } = await chooseBySelect<TrustAnswer | "more">(
      {
        kind: spec.kind,
        title: spec.title,
        body: () => lines.slice(page * room, (page + 1) * room).join("\n"),
        choices: [{ value: "more", label: `Show more (page ${page + 1} of ${pages})` }, ...choices],
        cancel: spec.cancel,
      },
      ui,
    );
    if (value !== "more") return value;
  }
}

function contentLines(content: unknown): string[] {
  const show = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  if (isObject(content)) return Object.entries(content).map(([key, value]) => `${key}=${show(value)}`);
  return [content].flat().map(show);
}
