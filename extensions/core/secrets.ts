import { join } from "node:path";
import { readJsonValues } from "./config/json-file.ts";
import type { Settings } from "./config/settings.ts";
import type { Host } from "./host.ts";
import { isObject } from "./json.ts";

/** The source of a pattern for how the name of a secret ends. */
export const SECRET_WORD = "(?:key|token|secret|passw(?:or)?d|pass|credentials?|auth(?:orization)?|cookie|pat)";
/** The source of a pattern for the keys whose issuers give them a prefix. */
export const ISSUED_KEY =
  "(?:sk-|gh[opsu]_|github_pat_|glpat-|xox[a-z]-|gsk_|xai-|tvly-|hf_|npm_|AKIA|AIza|eyJ)[\\w.-]{12,}";

const SECRET_NAME = new RegExp(`${SECRET_WORD}(?:$|[_-])`, "i");
/** Shorter values, such as `true` or `test`, would match ordinary words. */
const MIN_SECRET = 8;

/** The secrets in the environment, the settings and pi's stored credentials, the longest first. */
export function knownSecrets(host: Host, settings: Settings): string[] {
  const files = ["auth.json", "models.json"].map((name) => readJsonValues(join(host.paths.agent, name)));
  const stores = [host.env, ...settings.layers().map(({ values }) => values), ...files];
  return stores
    .flatMap((store) => secretsIn(store, false))
    .filter((secret) => secret.length >= MIN_SECRET && !secret.startsWith("/"))
    .sort((a, b) => b.length - a.length);
}

/** The strings under a name that suggests a secret, and every header. */
function secretsIn(value: unknown, isSecret: boolean): string[] {
  if (typeof value === "string") return isSecret ? [value] : [];
  if (!isObject(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    secretsIn(inner, isSecret || SECRET_NAME.test(name) || ["headers", "access", "refresh"].includes(name)),
  );
}
