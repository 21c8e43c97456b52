import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

interface Entry {
  readonly path: string;
  readonly isDirectory: boolean;
}

/** ripgrep lists only files, so a folder is known by a file in it, at most this much deeper than the search goes. */
const FOLDER_LOOKAHEAD = 4;

/**
 * Stands in for pi-tui's search behind `@` completion, which needs fd, using the ripgrep that onecode ships.
 * A query with a slash matches the whole path, any other the last name. Capitals make it case-sensitive.
 */
export async function walkWithRipgrep(
  cwd: string,
  rg: string,
  query: string,
  maxResults: number,
  signal: AbortSignal,
  maxDepth?: number,
): Promise<Entry[]> {
  const depth = maxDepth === undefined ? [] : [`--max-depth=${maxDepth + FOLDER_LOOKAHEAD}`];
  const args = ["--files", "--no-config", "--hidden", "--follow", "--glob=!.git", ...depth];
  const child = spawn(rg, args, { cwd, signal, stdio: ["ignore", "pipe", "ignore"] });
  // A missing folder or a cancelled search ends the output, which leaves nothing to suggest.
  child.on("error", () => {});

  const fold = (text: string): string => (query === query.toLowerCase() ? text.toLowerCase() : text);
  const found = new Map<string, Entry>();
  for await (const file of createInterface({ input: child.stdout })) {
    const names = file.split("/");
    let path = "";
    for (const [index, name] of names.slice(0, maxDepth).entries()) {
      const isDirectory = index < names.length - 1;
      path += isDirectory ? `${name}/` : name;
      if (fold(query.includes("/") ? `/${path}` : name).includes(query)) found.set(path, { path, isDirectory });
    }
    if (found.size >= maxResults) break;
  }
  child.kill();
  return signal.aborted ? [] : [...found.values()].slice(0, maxResults);
}
