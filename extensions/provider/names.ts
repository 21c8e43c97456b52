import { createHash } from "node:crypto";

const MAX_NAME_LENGTH = 64;

/** Nine letters and digits, which every provider takes as a call's id. */
export function shortId(seed: string): string {
  return createHash("sha256").update(seed).digest("hex").slice(0, 9);
}

/** A tool's name as every provider takes it. Two names never become one. */
export function legalName(name: string): string {
  if (/^[a-zA-Z_][\w-]*$/.test(name) && name.length <= MAX_NAME_LENGTH) return name;
  const id = shortId(name);
  const stem = name.replace(/[^\w-]+/g, "_").replace(/^(?![a-zA-Z_])/, "_");
  return `${stem.slice(0, MAX_NAME_LENGTH - id.length - 1)}_${id}`;
}

/** A copy in which no string, nor any key, holds half a surrogate pair. The same value if none does. */
export function wellFormed<T>(value: T): T {
  if (typeof value === "string") return value.toWellFormed() as T;
  if (isWellFormed(value)) return value;
  if (Array.isArray(value)) return value.map(wellFormed) as T;
  return Object.fromEntries(
    Object.entries(value as object).map(([key, inner]) => [key.toWellFormed(), wellFormed(inner)]),
  ) as T;
}

function isWellFormed(value: unknown): boolean {
  if (typeof value === "string") return value.isWellFormed();
  return (
    typeof value !== "object" ||
    !value ||
    (Object.keys(value).every(isWellFormed) && Object.values(value).every(isWellFormed))
  );
}
