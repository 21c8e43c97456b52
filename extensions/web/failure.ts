import { errorCode, errorMessage } from "#core/errors";

/** `fetch` says only "fetch failed", and keeps the reason in a chain of causes. */
export function rootCause(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return rootCause(error.errors[0]);
  if (error instanceof Error && error.cause instanceof Error) return rootCause(error.cause);
  return errorCode(error) === "ENOTFOUND" ? "its name does not resolve" : errorMessage(error);
}

/** Ends with the user's interrupt or after `seconds`. */
export function deadline(signal: AbortSignal | undefined, seconds: number): AbortSignal {
  return AbortSignal.any([AbortSignal.timeout(Math.ceil(seconds * 1000)), ...(signal ? [signal] : [])]);
}
