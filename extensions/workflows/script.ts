import { Script as CompiledScript } from "node:vm";
import { errorMessage } from "#core/errors";
import { isObject, parseJson } from "#core/json";

const MAX_SCRIPT_LENGTH = 512 * 1024;
const BLANK = String.raw`(?:\s|//[^\n]*(?:\n|$)|/\*(?:[^*]|\*(?!/))*\*/)*`;
const OPENING = new RegExp(String.raw`^(${BLANK})export(?=\s+const\s+meta\s*=)(\s+const\s+meta\s*=)`);
const TOKEN = String.raw`${BLANK}(?:(["'\x60])((?:\\[^]|(?!\1)[^\\])*)\1|([{}[\]:,+]|-?[\w$.]+))`;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", "\n": "" };
const SHAPE = 'export const meta = { name: "…", description: "…" }';

export interface Meta {
  readonly name: string;
  readonly description: string;
  /** The titles that the script announces. */
  readonly phases: readonly string[];
}

export interface Script {
  readonly meta: Meta;
  readonly source: string;
  /** The source as the body of an async function, with every line and column where it was. */
  readonly body: string;
}

/** Reads a script without running any of it. Throws, saying what to change, if it cannot run. */
export function parseScript(source: string): Script {
  if (source.length > MAX_SCRIPT_LENGTH) throw new Error("The script is over 512 KB. Pass its data in args.");
  const opening = OPENING.exec(source);
  if (!opening) throw new Error(`The script must begin with: ${SHAPE}`);
  const body = source.replace(OPENING, "$1      $2");
  checkSyntax(body);
  return { meta: toMeta(readLiteral(source.slice(opening[0].length))), source, body };
}

function checkSyntax(body: string): void {
  try {
    new CompiledScript(`(async function () {"use strict"; ${body}\n})`, { filename: "script" });
  } catch (error) {
    const line = error instanceof Error ? /^script:(\d+)/.exec(error.stack ?? "")?.[1] : undefined;
    const hint = "It is plain JavaScript, with no types, imports or other exports.";
    throw new Error(`The script has a syntax error${line ? ` on line ${line}` : ""}: ${errorMessage(error)}. ${hint}`);
  }
}

/** The object literal that `text` starts with, respelled as JSON and parsed. Undefined if it is not a plain literal. */
function readLiteral(text: string): unknown {
  const tokens: string[] = [];
  let depth = 0;
  for (const [, quote, quoted = "", plain = ""] of text.matchAll(new RegExp(TOKEN, "gy"))) {
    if (quote === "`" && /(?<!\\)\$\{/.test(quoted)) return undefined;
    const last = tokens.at(-1) ?? "";
    if (quote) {
      const joined = last === "+" ? (tokens.splice(-2)[0] ?? "").slice(0, -1) : '"';
      tokens.push(joined + JSON.stringify(unescaped(quoted)).slice(1));
      continue;
    }
    if (plain === ":" && !last.startsWith('"')) tokens.splice(-1, 1, JSON.stringify(last));
    if (/[}\]]/.test(plain) && last === ",") tokens.pop();
    tokens.push(plain);
    depth += Number(/[{[]/.test(plain)) - Number(/[}\]]/.test(plain));
    if (depth === 0) break;
  }
  // With a variable, a call or a spread in it, this is not JSON.
  return parseJson(tokens.join(""));
}

function unescaped(text: string): string {
  return text.replace(/\\(?:u([\da-fA-F]{4})|(.))/gs, (_, hex: string | undefined, other: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[other] ?? other),
  );
}

function toMeta(literal: unknown): Meta {
  if (!isObject(literal)) throw new Error(`meta must be a plain literal, with no variables or calls: ${SHAPE}`);
  const { name, description, phases = [] } = literal;
  if (typeof name !== "string" || !name.trim() || typeof description !== "string") {
    throw new Error(`meta needs a name and a description: ${SHAPE}`);
  }
  const titles = Array.isArray(phases) ? phases.map((phase) => (isObject(phase) ? phase.title : phase)) : [undefined];
  if (!titles.every((title) => typeof title === "string")) {
    throw new Error('meta.phases must be a list of titles, or of { title: "…" }.');
  }
  return { name, description, phases: titles };
}
