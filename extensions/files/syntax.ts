/** Parses a changed file without running it, for languages that no server is watching. */
import { basename, extname } from "node:path";
import { compileFunction } from "node:vm";
import { printParseErrorCode, visit } from "jsonc-parser";
import { parseAllDocuments } from "yaml";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { countLineFeeds } from "./diff.ts";

const MAX_CHARS = 1024 * 1024;
const TIMEOUT_MS = 5000;
const MAX_MESSAGE_CHARS = 200;
/** JSON files whose programs take comments and trailing commas. */
const LENIENT_JSON =
  /\.jsonc$|(?:^|\/)(?:[tj]sconfig[^/]*|\.?devcontainer|deno|\.eslintrc|\.babelrc)\.json$|\/\.(?:vscode|zed)\//;
const PARSE_PYTHON = `import ast, sys
try: ast.parse(sys.stdin.buffer.read().decode())
except SyntaxError as error: print("line %s: %s" % (error.lineno, error.msg))`;

type Runner = Pick<Core, "host" | "family">;
/** The first error, or undefined for sound text and when the parser is not there. */
type Parser = (text: string) => string | undefined | Promise<string | undefined>;

/** The error that `after` has, provided that `before` had none: a template or a newer dialect fails both times. */
export async function newSyntaxError(
  core: Runner,
  path: string,
  before: string | undefined,
  after: string,
): Promise<string | undefined> {
  if (after.length > MAX_CHARS || !after.trim()) return undefined;
  for (const parse of parsersFor(core, path, before || after)) {
    const error = await parse(after);
    if (error === undefined) return undefined;
    if (!before?.trim() || (await parse(before)) === undefined) return error.slice(0, MAX_MESSAGE_CHARS).toWellFormed();
  }
  return undefined;
}

/** The strictest first. A later one is for a file that did not meet the earlier before the change either. */
function parsersFor(core: Runner, path: string, text: string): Parser[] {
  const interpreter = /^#!.*\b(python|node|bash|sh|dash|zsh|ksh|fish)[\d.]*\b/.exec(text)?.[1];
  const kind = extname(basename(path)).slice(1).toLowerCase() || interpreter;
  switch (kind) {
    case "json":
    case "jsonc":
      return [...(LENIENT_JSON.test(path) ? [] : [true]), false].map((isStrict) => (json) => parseJson(json, isStrict));
    case "yaml":
    case "yml":
      return /^\s*(?:\{\{|\{%|<%)/m.test(text) ? [] : [parseYaml];
    case "sh":
    case "bash":
    case "dash":
      return /^(?:zsh|ksh|fish)$/.test(interpreter ?? "") ? [] : [(script) => parseShellScript(core, script)];
    case "py":
    case "pyi":
    case "python":
      return [
        async (source) => (await run(core, "python3", ["-I", "-S", "-c", PARSE_PYTHON], source))?.stdout || undefined,
      ];
    case "js":
    case "cjs":
    case "mjs":
    case "node":
      return [(source) => parseJavaScript(core, source, kind)];
    default:
      return [];
  }
}

/** Away from the project and with a bare environment, so that nothing of the project's is loaded. */
async function run({ host, family }: Runner, program: string, args: readonly string[], input: string) {
  const { PATH, HOME } = family.env();
  const options = { cwd: "/", env: { PATH, HOME, LC_ALL: "C" }, input, timeoutMs: TIMEOUT_MS };
  const result = await host.processes.run(program, args, options).catch(() => undefined); // It is not installed.
  if (!result || result.stopped) return undefined;
  return { failed: result.code !== 0, stdout: result.stdout.toString().trim(), stderr: result.stderr.toString() };
}

function parseJson(text: string, isStrict: boolean): string | undefined {
  let first: string | undefined;
  const onError = (code: number, offset: number): void => {
    const words = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
    first ??= `line ${countLineFeeds(text, offset) + 1}: ${words.toLowerCase()}`;
  };
  visit(text, { onError }, { disallowComments: isStrict, allowTrailingComma: !isStrict });
  return first;
}

function parseYaml(text: string): string | undefined {
  const [error] = parseAllDocuments(text, { prettyErrors: false, logLevel: "silent" }).flatMap(({ errors }) => errors);
  return error && `line ${countLineFeeds(text, error.pos[0]) + 1}: ${error.message}`;
}

async function parseShellScript(core: Runner, text: string): Promise<string | undefined> {
  const result = await run(core, "bash", ["--noprofile", "--norc", "-O", "extglob", "-n"], text);
  return result?.failed ? /line \d+: (?!warning).*/.exec(result.stderr)?.[0] : undefined;
}

async function parseJavaScript(core: Runner, text: string, kind: string): Promise<string | undefined> {
  let report = kind === "mjs" ? undefined : compileScript(text);
  const isModule =
    kind === "mjs" || (kind !== "cjs" && /^\s*(?:import|export)\b|\bawait\b|\bimport\.meta\b/m.test(text));
  // V8 compiles a module only behind a flag, which `--check` does without.
  if (isModule && (report || kind === "mjs")) {
    report = (await run(core, process.execPath, ["--input-type=module", "--check"], text))?.stderr;
  }
  const [, line, message] = /^\S*:(\d+)\n.*?^SyntaxError: ([^\n]*)/ms.exec(report ?? "") ?? [];
  // JSX and decorators are for the project's compiler.
  const isDialect = message?.includes("token '<'") || /^\s*@/.test(text.split("\n")[Number(line) - 1] ?? "");
  return message && !isDialect ? `line ${line}: ${message}` : undefined;
}

/** Returns the report of a syntax error. The function that is made is never called. */
function compileScript(text: string): string | undefined {
  try {
    compileFunction(text.replace(/^#!.*/, ""), [], { filename: "script" });
    return undefined;
  } catch (error) {
    return error instanceof Error ? error.stack : errorMessage(error);
  }
}
