import type { TSchema } from "typebox";
import { Check, Errors } from "typebox/value";

interface Validator {
  Check(value: unknown): boolean;
  Errors(value: unknown): ReturnType<typeof Errors>;
}

/** Stands in for TypeBox's `Compile` where a schema checks one small file: generating code costs more than it saves. */
export function Compile(schema: TSchema): Validator {
  return { Check: (value) => Check(schema, value), Errors: (value) => Errors(schema, value) };
}
