import { join } from "node:path";
import { readJsonFile } from "#core/config/json-file";
import type { CheckContext } from "#core/finding";
import { isObject } from "#core/json";
import { projectSlug } from "#core/paths";
import { plainLine } from "#core/safe-text";

const HIDDEN = "[hidden]";
const SECRET_WORD = "(?:key|token|secret|passw(?:or)?d|pass|credentials?|auth(?:orization)?|cookie|pat)";
const SECRET_NAME = new RegExp(`${SECRET_WORD}(?:$|[_-])`, "i");
/** Shorter values, such as `true` or `test`, would blank ordinary words. */
const MIN_SECRET = 8;

/** Secrets that are known only by their shape or place. Group 1 of each pattern is kept. */
const SHAPES: readonly RegExp[] = [
  // JSON.parse quotes the text around a fault.
  /(Unexpected token ).*?(?= is not valid JSON)/g,
  /(:\/\/)[^\s/]*(?=@)/g,
  /(:\/\/[^\s?#"']*[?#])[^\s"')]+/g,
  /(\/)(?<=:\/\/[^\s"']{1,300})(?=[\w:=-]*\d)[\w:=-]{16,}/g,
  /(\b(?:Bearer|Basic) )[^\s"')]+/g,
  new RegExp(`(${SECRET_WORD}(?:=|": ?")|--[\\w-]{0,30}${SECRET_WORD} |-(?:key|token): ?)["']?[^\\s"')]+`, "gi"),
  /(\s(?:-u|--user) \S+?:)[^\s"')]+/g,
  // A quoted colour code ends in a letter, so no word starts after it.
  /(\b|\[[\d;]*m)(?:sk-|gh[opsu]_|github_pat_|glpat-|xox[a-z]-|gsk_|xai-|tvly-|hf_|npm_|AKIA|AIza|eyJ)[\w.-]{12,}/g,
];

/**
 * Makes one line of the report safe to paste. Checks leave command lines and values out in the first place; this
 * catches what comes in through a quoted rule, address or error.
 */
export function createRedactor({ host, settings }: Pick<CheckContext, "host" | "settings">): (text: string) => string {
  const { home, agent } = host.paths;
  const files = ["auth.json", "models.json"].map((name) => readJsonFile(join(agent, name)));
  const stores = [
    host.env,
    ...settings.layers().map(({ values }) => values),
    ...files.map((file) => file.status === "ok" && file.value),
  ];
  const secrets = stores
    .flatMap((store) => secretsIn(store, false))
    .filter((secret) => secret.length >= MIN_SECRET && !secret.startsWith("/"))
    .sort((a, b) => b.length - a.length);
  const homes = [home, projectSlug(home)].map((path) => `${path.replace(/[^\w/-]/g, "\\$&")}`);
  const atHome = new RegExp(`(?<![\\w.-])(?:${homes[0]}(?![\\w-]|\\.\\w)|${homes[1]}(?!\\w))`, "g");
  return (text) => {
    const known = secrets.reduce((line, secret) => line.replaceAll(secret, HIDDEN), plainLine(text));
    const hidden = SHAPES.reduce((line, shape) => line.replace(shape, `$1${HIDDEN}`), known);
    return home === "/" ? hidden : hidden.replace(atHome, "~");
  };
}

/** The strings under a name that suggests a secret, and every header. */
function secretsIn(value: unknown, isSecret: boolean): string[] {
  if (typeof value === "string") return isSecret ? [value] : [];
  if (!isObject(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    secretsIn(inner, isSecret || SECRET_NAME.test(name) || ["headers", "access", "refresh"].includes(name)),
  );
}
