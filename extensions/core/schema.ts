import { compile } from "@earendil-works/pi-schema";
import type { Static, TSchema } from "typebox";

export type Checked<T> = { ok: true; value: T } | { ok: false; problem: string };

const validators = new WeakMap<TSchema, ReturnType<typeof compile>>();

/** Validates without coercing. Uses pi's validator, which is loaded anyway; TypeBox's own would slow the start. */
export function check<S extends TSchema>(schema: S, value: unknown): Checked<Static<S>> {
  const validator = validators.get(schema) ?? compile(schema);
  validators.set(schema, validator);
  const result = validator.validate(value);
  if (result.ok) return { ok: true, value: value as Static<S> };
  const problems = result.errors.slice(0, 3).map(({ path, message }) => (path ? `${path}: ${message}` : message));
  return { ok: false, problem: problems.join("; ") };
}
