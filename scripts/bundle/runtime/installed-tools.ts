import { accessSync, constants } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

const PROGRAM_NAMES = { rg: ["rg"], fd: ["fd", "fdfind"] };

/** Stands in for pi's tool manager, which downloads what it does not find. This one only looks. */
export async function ensureTool(tool: keyof typeof PROGRAM_NAMES): Promise<string | undefined> {
  const dirs = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return dirs.flatMap((dir) => PROGRAM_NAMES[tool].map((name) => join(dir, name))).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
