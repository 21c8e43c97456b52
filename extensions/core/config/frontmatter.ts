/**
 * Frontmatter as people write it, which is often not YAML. The block is only cut into keys here, and a value is read
 * when it is asked for, as the type that is asked for: so `argument-hint: [a] [b]` is text and `tools: *` is a list.
 */

/** Keys match in any case, and with or without `-` and `_`. A missing, empty or null value is undefined. */
export interface Frontmatter {
  text(key: string): string | undefined;
  flag(key: string): boolean | undefined;
  /** A YAML list, or text cut at commas outside brackets: `src/*.{ts,js}` is one item. */
  list(key: string): string[] | undefined;
  /** `list`, also cut at spaces outside brackets: for tools, rules and argument names. */
  words(key: string): string[] | undefined;
  /** All that follows the key's colon, with its indentation: for a nested value, such as `hooks`. */
  nested(key: string): string | undefined;
}

export interface MarkdownDocument {
  readonly frontmatter: Frontmatter;
  readonly body: string;
}

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^[ \t]?(?:-{3,}|\.\.\.)[ \t]*$/m;
const KEY = /^["']?([A-Za-z_][\w-]*)["']?[ \t]*:(?!\/\/)(.*)$/;
const PROSE_KEYS: readonly string[] = ["description", "whentouse"];
/** What the lines of an unindented example start with. */
const DIALOGUE = /^(?:user|assistant|context|examples?|commentary|note|human|[A-Z]\w*)$/;
/** The key `context`, unlike the `Context:` of an example, has one word for a value. */
const CONTEXT_KEY = /^context:\s*["']?\w+["']?\s*(?:#.*)?$/i;
/** These end a description however they are spelled: taking one for prose would drop a limit. */
const LIMIT_KEY = /^(?:name|model|maxturns|permissionmode|(?:allowed|disallowed)?tools)$/;
const BLOCK_HEADER = /^([|>])[-+\d]*[ \t]*(?:#.*)?(?:\n|$)/;
/** In double quotes: a character's code, an escaped sign, an escaped line end, or a plain one. */
const ESCAPE_OR_GAP = /\\(?:(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5})|(["\\/ nt])|\n[ \t]*)|[ \t]*\n\s*/g;

/** Expects `\n` line ends. Throws when frontmatter is opened and never closed, since it may hold a limit. */
export function parseMarkdown(text: string): MarkdownDocument {
  const opening = OPENING.exec(text);
  const rest = opening ? text.slice(opening[0].length) : "";
  const closing = CLOSING.exec(rest);
  if (!closing && KEY.test(rest.trimStart().split("\n", 1)[0] ?? "")) {
    throw new Error('its frontmatter has no closing "---" line');
  }
  const body = closing ? rest.slice(closing.index + closing[0].length) : text;
  return { frontmatter: reader(closing ? rest.slice(0, closing.index) : ""), body: body.trim() };
}

const plainKey = (key: string): string => key.toLowerCase().replace(/[-_]/g, "");

/** Each key with everything after its colon, up to the next key. */
function cutIntoKeys(block: string): Map<string, string> {
  const entries = new Map<string, string>();
  const margin = /^([ \t]*)[^\s#]/m.exec(block)?.[1] ?? "";
  let current: string | undefined;
  for (const written of block.split("\n")) {
    const line = written.startsWith(margin) ? written.slice(margin.length) : written.trimStart();
    const match = KEY.exec(line);
    const name = match?.[1] ?? "";
    const key = plainKey(name);
    const isProse = current !== undefined && PROSE_KEYS.includes(current) && DIALOGUE.test(name);
    if (key && (!isProse || LIMIT_KEY.test(key) || CONTEXT_KEY.test(line))) {
      current = key;
      entries.set(key, match?.[2] ?? "");
    } else if (current && !line.startsWith("#")) entries.set(current, `${entries.get(current)}\n${line}`);
  }
  return entries;
}

function reader(block: string): Frontmatter {
  let entries: Map<string, string> | undefined;
  function written(key: string): string | undefined {
    entries ??= cutIntoKeys(block);
    return entries.get(plainKey(key));
  }
  function raw(key: string): string | undefined {
    const value = written(key)?.trim();
    return value && !/^(?:null|~)?\s*(?:#.*)?$/i.test(value) ? value : undefined;
  }
  function text(key: string): string | undefined {
    const value = raw(key);
    return (value && scalar(value, PROSE_KEYS.includes(plainKey(key)))) || undefined;
  }
  function list(key: string): string[] | undefined {
    const value = raw(key);
    return value === undefined ? undefined : items(value);
  }
  return {
    text,
    list,
    words: (key) => list(key)?.flatMap((item) => splitOutsideBrackets(item, /[\s,]/)),
    flag(key) {
      const value = text(key) ?? "";
      return /^(?:true|yes|on)$/i.test(value) ? true : /^(?:false|no|off)$/i.test(value) ? false : undefined;
    },
    nested: (key) => (raw(key) === undefined ? undefined : written(key)?.trimEnd()),
  };
}

/** In prose, ` #` starts no comment: `fixes #12` is meant as written. */
function scalar(value: string, isProse: boolean): string {
  if (!/^["'|>]|[\n#]/.test(value)) return value;
  const [header, style] = BLOCK_HEADER.exec(value) ?? [];
  if (header) {
    const block = value.slice(header.length);
    const margin = /^( *)\S/m.exec(block)?.[1] ?? "";
    return (style === ">" ? fold(block) : block.replace(new RegExp(`^${margin}`, "gm"), "")).trim();
  }
  const [, quote, inner = ""] = /^(["'])(.*)\1(?:[ \t]+#.*)?$/s.exec(value) ?? [];
  if (quote === "'") return fold(inner).replaceAll("''", "'");
  if (quote) return unescaped(inner);
  return fold(isProse ? value : withoutComments(value));
}

const fold = (text: string): string => text.replace(/[ \t]*\n\s*/g, (gap) => (/\n\s*\n/.test(gap) ? "\n" : " "));
const withoutComments = (text: string): string => text.replace(/(?:^|[ \t]+)#(?:\s.*|[^\n)"']*)$/gm, "");

/** Folds the lines too. A backslash that starts no escape stays, as in `C:\src`. */
function unescaped(text: string): string {
  return text.replace(ESCAPE_OR_GAP, (written, code?: string, sign?: string) => {
    if (code) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
    if (sign) return sign === "n" ? "\n" : sign === "t" ? "\t" : sign;
    return written.startsWith("\\") ? "" : fold(written);
  });
}

function items(value: string): string[] {
  if (BLOCK_HEADER.test(value)) return items(scalar(value, true));
  const text = withoutComments(value).trim();
  const isBlock = /^-\s/.test(text);
  const flow = /^\[(.*)\]$/s.exec(text)?.[1];
  const parts = isBlock ? text.split(/^\s*-\s+/m) : splitOutsideBrackets(flow ?? text, /[,\n]/);
  const unquoted = parts.map((part) => scalar(part.trim(), true)).filter(Boolean);
  return isBlock || flow !== undefined ? unquoted : unquoted.flatMap((part) => splitOutsideBrackets(part, /,/));
}

/** Also keeps an item that starts with a quote whole. */
function splitOutsideBrackets(text: string, separator: RegExp): string[] {
  const trimmed = (items: string[]): string[] => items.map((item) => item.trim()).filter(Boolean);
  if (!/["'({[]/.test(text)) return trimmed(text.split(separator));
  const parts: string[] = [];
  let part = "";
  let depth = 0;
  let quote: string | undefined;
  for (const character of text) {
    if (quote) quote = character === quote && !part.endsWith("\\") ? undefined : quote;
    else if ((character === '"' || character === "'") && !part.trim()) quote = character;
    else if ("({[".includes(character)) depth++;
    else if (")}]".includes(character)) depth = Math.max(0, depth - 1);
    else if (depth === 0 && separator.test(character)) {
      parts.push(part);
      part = "";
      continue;
    }
    part += character;
  }
  return trimmed([...parts, part]);
}
