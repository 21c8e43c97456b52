import { findProjectRoot } from "./paths.ts";

export interface Project {
  /** Where the main session started. */
  readonly cwd: string;
  /** The repository's root, or `cwd` outside git. */
  readonly root: string;
}

export function projectAt(cwd: string): Project {
  return { cwd, root: findProjectRoot(cwd) };
}
