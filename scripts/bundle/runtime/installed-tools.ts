import { findProgram } from "#core/paths";

/**
 * Stands in for pi's tool manager, which downloads what it does not find. This one only looks, and always for ripgrep:
 * pi's terminal asks for fd only to complete paths, which `file-completion.ts` does with ripgrep.
 */
export async function ensureTool(): Promise<string | undefined> {
  return findProgram("rg", process.env.PATH);
}
