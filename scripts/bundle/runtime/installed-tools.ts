import { accessSync, constants } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

/**
 * Stands in for pi's tool manager, which downloads what it does not find. This one only looks, and always for ripgrep:
 * pi's terminal asks for fd only to complete paths, which `file-completion.ts` does with ripgrep.
 */
export async function ensureTool(): Promise<string | undefined> {
  const dirs = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return dirs.map((dir) => join(dir, "rg")).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
