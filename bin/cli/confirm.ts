import { createInterface } from "node:readline/promises";

/** Asks on the terminal, where only a yes is one. Throws `unattended` if there is no terminal. */
export async function confirmed(question: string, unattended: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) throw new Error(unattended);
  return askYesOrNo(question);
}

export async function askYesOrNo(question: string): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  // Ctrl+C and Ctrl+D reject the question, and mean no.
  const answer = await lines.question(`${question} [y/N] `).catch(() => "");
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}
