/** An approval's title and choices in the words of the terminal. All that this returns is safe for one. */
import type { ApprovalAsk, Ask, Consent } from "#core/ask";
import { claudeToolNames } from "#core/claude-names";
import { displayPath } from "#core/paths";
import { revealedLine } from "#core/safe-text";
import type { ScreenChoice } from "#ui/choice";
import { counted } from "#ui/format";

const oneLine = (text: string): string => revealedLine(text).replaceAll("\t", "\\t");

/** `hasSubject`: the text names all that the call touches. */
export function headingOf(
  request: Ask<ApprovalAsk>,
  short: (path: string) => string,
): { text: string; hasSubject: boolean } {
  const [action, subject] = actionOf(request, short);
  const asker = request.asker && `· agent ${request.asker}`;
  return { text: oneLine([action, subject, asker].filter(Boolean).join(" ")), hasSubject: subject !== undefined };
}

function actionOf({ call, preview }: ApprovalAsk, short: (path: string) => string): [action: string, subject?: string] {
  const { name, accesses } = call;
  const files = preview?.files ?? [];
  if (files.length > 1) return [`Change ${counted(files.length, "file")}`];
  const [, server, tool] = /^mcp__(.+?)__(.+)$/s.exec(name) ?? [];
  const label = server ? `${server}:${tool}` : claudeToolNames(name)[0];
  const access = accesses.length === 1 ? accesses[0] : undefined;
  switch (access?.kind) {
    case "command":
      return [name === "bash" ? "Run a command" : `${label} a command`];
    case "write":
      return [files[0]?.verb ?? "Write", short(access.path)];
    case "read":
      return [name === "read" ? "Read" : `${label} in`, short(access.path)];
    case "url":
      return [name === "web_fetch" ? "Fetch" : "Connect to", access.url];
    case "name":
      return [`Use ${label}`, access.name];
    default:
      return [files[0]?.verb ?? `Use ${label}`];
  }
}

/** A choice that grants more than this call says what it covers. */
export function wordChoices({ choices, rules, cwd }: ApprovalAsk, home: string): ScreenChoice<Consent>[] {
  const covered = oneLine(rules.map((rule) => coverageOf(rule, cwd, home)).join(", "));
  const all = /^(?:edits|reads|fetches) /.test(covered) ? "all" : "allow";
  const words: Partial<Record<Consent, { label: string; short?: string }>> = {
    once: { label: "Yes" },
    session: { label: `Yes, and ${all} ${covered} for this session`, short: `This session: ${covered}` },
    always: { label: `Always allow ${covered}`, short: `Always: ${covered}` },
    no: { label: "No, and say why" },
  };
  return choices.map((choice) => ({ ...choice, ...words[choice.value] }));
}

/** One of the rules that `suggestRules` writes, in words. */
function coverageOf(rule: string, cwd: string, home: string): string {
  const [, tool, written = ""] = /^(\w+)\((.*)\)$/s.exec(rule) ?? [];
  const specifier = written.replace(/\\([\\*?[\]()])/g, "$1");
  if (tool === "Bash") return /(?<!\\):\*$/.test(written) ? `\`${specifier.slice(0, -2)} …\`` : `\`${specifier}\``;
  if (tool === "WebFetch") return `fetches from ${specifier.replace(/^domain:/, "")}`;
  if (tool !== "Edit" && tool !== "Read") return rule;
  const isFolder = written.endsWith("/**");
  const path = (isFolder ? specifier.slice(0, -3) : specifier).replace(/^~|^\//, (start) =>
    start === "~" ? home : "",
  );
  const shown = displayPath(path, cwd, home);
  if (!isFolder) return tool === "Edit" ? `edits to ${shown}` : `reads of ${shown}`;
  return `${tool === "Edit" ? "edits" : "reads"} in ${shown === "." ? "this folder" : `${shown}/`}`;
}
