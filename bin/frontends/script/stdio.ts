import { decodeText } from "#core/charset";
import type { Arguments } from "../../cli/arguments.ts";
import { usageError, warn } from "../../cli/exit.ts";

const FIRST_BYTE_MS = 3000;
const MAX_PIPED_BYTES = 10 * 1024 * 1024;

/** Appends piped text to the first prompt. pi would put it in front, and wait for ever on a silent pipe. */
export async function withPipedText(
  operands: readonly string[],
  { extensionArgs = [], answers, background }: Arguments,
): Promise<{ operands: string[]; pipedText?: string }> {
  const piped = answers ? "" : await readPipedText({ isOptional: operands.length > 0 });
  const first = operands.findIndex((operand) => !operand.startsWith("@"));
  if (!piped && operands.every((operand) => !operand.trim())) {
    const unknown = extensionArgs.length > 0 ? ` Left to pi extensions as unknown: ${extensionArgs.join(" ")}` : "";
    throw usageError(
      `There is no prompt. Give one as an argument (onecode ${background ? "--bg" : "-p"} "…") or on stdin.${unknown}`,
    );
  }
  if (first < 0 || !piped) return { operands: [...operands], pipedText: piped.trim() || undefined };
  return { operands: operands.with(first, `${operands[first]}\n${piped}`) };
}

/** Reads text piped to stdin. When the run can do without it, a pipe that stays silent is given up. */
async function readPipedText({ isOptional }: { isOptional: boolean }): Promise<string> {
  const { stdin } = process;
  if (stdin.isTTY) return "";
  const chunks: Buffer[] = [];
  let size = 0;
  await new Promise<void>((resolve, reject) => {
    const timer = setTimeout(() => {
      if (!isOptional) return warn("Waiting for the prompt on stdin.");
      warn(
        `Nothing came on stdin in ${FIRST_BYTE_MS / 1000} s, so the run goes on without it. Add "< /dev/null" to skip the wait.`,
      );
      resolve();
    }, FIRST_BYTE_MS).unref();
    const end = (): void => {
      clearTimeout(timer);
      resolve();
    };
    stdin.on("end", end).on("error", end); // A closed stdin is an empty one.
    stdin.on("data", (chunk: Buffer) => {
      clearTimeout(timer);
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_PIPED_BYTES)
        reject(new Error("stdin holds more than 10 MB. Save it to a file, and name that in the prompt."));
    });
  }).finally(() => stdin.destroy());
  const text = decodeText(Buffer.concat(chunks));
  return text.trim() && text.trimEnd();
}

export interface Stdout {
  write(text: string): void;
  /** Resolves once everything written has left the process. */
  flush(): Promise<void>;
}

/** The real stdout. It stays that after pi has pointed `process.stdout.write` at stderr. */
export function realStdout(): Stdout {
  const write = process.stdout.write.bind(process.stdout);
  return {
    write: (text) => void write(text),
    flush: () => new Promise((resolve) => write("", () => resolve())),
  };
}
