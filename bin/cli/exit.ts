/** Every exit status of onecode. docs/scripting.md has the table for users. */
export const EXIT = {
  done: 0,
  failed: 1,
  usage: 2,
  denied: 3,
  SIGHUP: 129,
  SIGINT: 130,
  brokenPipe: 141,
  SIGTERM: 143,
} as const;

/** A command line that cannot work as written. onecode prints the message and exits with `EXIT.usage`. */
export function usageError(message: string): Error {
  return Object.assign(new Error(message), { code: "ONECODE_USAGE" });
}
