import { type Static, Type } from "typebox";
import type { SearchDetails } from "#core/file-tools";
import type { Tool } from "#core/tool";
import { listResults } from "./listing.ts";
import { type Found, narrowTo, ripgrep } from "./ripgrep.ts";
import { shortPath, type Workspace } from "./workspace.ts";

const DEFAULT_LIMIT = 100;
const NO_LITERAL_BAR = "No matches. Here \\| is a literal bar; alternatives are written a|b.";
const amount = (description: string) => Type.Optional(Type.Integer({ minimum: 0, description }));

const parameters = Type.Object({
  pattern: Type.String({ description: "ripgrep regular expression" }),
  path: Type.Optional(Type.String({ description: "File or folder; default: the working directory" })),
  glob: Type.Optional(Type.String({ description: "Such as *.ts or src/**/*.{js,jsx}" })),
  type: Type.Optional(Type.String({ description: "ripgrep file type, such as py" })),
  output_mode: Type.Optional(
    Type.Unsafe<"content" | "files_with_matches" | "count">({
      type: "string",
      enum: ["content", "files_with_matches", "count"],
      description: "Default: content",
    }),
  ),
  ignoreCase: Type.Optional(Type.Boolean()),
  literal: Type.Optional(Type.Boolean({ description: "The pattern is plain text" })),
  multiline: Type.Optional(Type.Boolean({ description: "A match may span lines" })),
  "-o": Type.Optional(Type.Boolean({ description: "Only the matching parts" })),
  "-n": Type.Optional(Type.Boolean({ description: "Line numbers; default true" })),
  context: amount("Lines around each match"),
  "-A": amount("Lines after"),
  "-B": amount("Lines before"),
  limit: amount(`Matching lines or files; default ${DEFAULT_LIMIT}`),
  offset: amount("Results to skip"),
});
type Input = Static<typeof parameters>;

export function createGrepTool(workspace: Workspace): Tool<typeof parameters, SearchDetails> {
  const { core } = workspace;
  const rootOf = ({ path = "." }: Input): string => workspace.resolve(path);
  return {
    name: "grep",
    label: "Grep",
    deferred: true,
    description: "Search the contents of files. Gives path:line:text. Skips binary files and what git ignores.",
    parameters,
    normalize: (input) => ({ ...input, path: rootOf(input) }),
    access: (input) => [{ kind: "read", path: rootOf(input) }],
    subject: ({ pattern }) => pattern,
    async execute({ targets, input, signal }) {
      const { glob, output_mode: mode = "content", offset, limit = DEFAULT_LIMIT } = input;
      const found = await ripgrep(workspace, { targets, path: rootOf(input), glob, args: argumentsFor(input), signal });
      const rows = byFile(found).flatMap(([file, lines]) => {
        const name = shortPath(core, file);
        if (mode === "content") return withContext(name, lines, input["-n"] !== false);
        return mode === "count" ? `${name}:${lines[0]}` : name;
      });
      const unit = mode === "content" ? "lines" : "files";
      return listResults(core, rows, {
        unit,
        offset,
        limit,
        none: !input.literal && input.pattern.includes("\\|") ? NO_LITERAL_BAR : "No matches.",
        warning: found.warning,
      });
    },
  };
}

function argumentsFor(input: Input): string[] {
  const { output_mode: mode = "content", context = 0, offset = 0, limit = DEFAULT_LIMIT } = input;
  const lineArgs = [
    ...["--line-number", "--no-heading", "--no-context-separator", "--max-columns=500", "--max-columns-preview"],
    `--after-context=${input["-A"] ?? context}`,
    `--before-context=${input["-B"] ?? context}`,
    ...(input["-o"] ? ["--only-matching"] : []),
    ...(limit ? [`--max-count=${offset + limit + 1}`] : []),
  ];
  return [
    ...["--with-filename", "--crlf", "--engine=auto", `--regexp=${input.pattern}`],
    ...(mode === "content" ? lineArgs : ["--count"]),
    ...(mode === "files_with_matches" ? ["--max-count=1"] : []),
    ...(input.type ? [`--type=${input.type}`] : narrowTo(input.glob)),
    ...(input.ignoreCase ? ["--ignore-case"] : []),
    ...(input.literal ? ["--fixed-strings"] : []),
    ...(input.multiline ? ["--multiline", "--multiline-dotall"] : []),
  ];
}

/** ripgrep's records (a name, a zero byte, a line) for the files that may be shown, in the order of their paths. */
function byFile({ output, locate }: Found): [file: string, lines: string[]][] {
  // A notice about a binary file is a line without the zero byte, and must not become part of the next name.
  const records = output.matchAll(/(?<=^|\n)(\.\/(?:(?!\n\.\/)[^\0])*)\0([^\n]*?)\r?\n/g);
  return [...Map.groupBy(records, ([, name = ""]) => name)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([name, found]) => {
      const file = locate(name);
      return file ? [[file, found.map(([, , line = ""]) => line)]] : [];
    });
}

/** One row for each matching line, which carries the context up to the next. */
function withContext(name: string, lines: readonly string[], isNumbered: boolean): string[] {
  const rows: string[][] = [];
  let leading: string[] = [];
  let previous = Number.NaN;
  for (const line of lines) {
    const number = Number.parseInt(line, 10);
    const open = leading.length === 0 && number === previous + 1 ? rows.at(-1) : undefined;
    previous = number;
    const shown = isNumbered ? line : line.replace(/^\d+[:-]/, "");
    if (/^\d+:/.test(line)) {
      rows.push([...leading, `${name}:${shown}`]);
      leading = [];
    } else (open ?? leading).push(`${name}-${shown}`);
  }
  return rows.map((row) => row.join("\n"));
}
