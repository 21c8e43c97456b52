import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, sep } from "node:path";
import { errorCode, errorMessage } from "#core/errors";
import type { Finding } from "#core/finding";
import { type MarkdownDocument, parseMarkdown } from "./frontmatter.ts";
import { readConfigText, statIfPresent } from "./text-file.ts";

/** A link to a huge tree, such as the home, must not hold up the start. */
const MAX_FOLDERS = 5000;

export interface MarkdownResource extends MarkdownDocument {
  readonly file: string;
  /** `file` with every link followed. */
  readonly real: string;
  /** Its path below the folder that was searched, without `.md`: `["a", "b"]` for `a/b.md`. */
  readonly segments: readonly string[];
}

export interface MarkdownSearch {
  /** The `area` of the findings, such as `agents`. */
  readonly area: string;
  /** Loads only files of this name, in any case, and looks no further below a folder that has one: `SKILL.md`. */
  readonly fileName?: string;
}

export interface MarkdownResources {
  /** In the order of their paths. */
  readonly resources: MarkdownResource[];
  /** One for each file or folder that is there and cannot be used. */
  readonly findings: Finding[];
}

/**
 * The one loader of agents, skills, commands and rules: every `.md` file below `root`, or `root` itself if it is a
 * file. Follows links, visiting each folder once. A missing `root` gives nothing. Never throws.
 */
export function loadMarkdown(root: string, { area, fileName }: MarkdownSearch): MarkdownResources {
  const found: MarkdownResources = { resources: [], findings: [] };
  const visited = new Set<string>();

  function attempt(path: string, action: () => void): void {
    try {
      action();
    } catch (error) {
      const cause = errorCode(error) === "ENOENT" ? "it is a link that leads nowhere" : errorMessage(error);
      const message = `${path} is not used: ${cause}.`;
      found.findings.push({ level: "warning", area, message, fix: "Repair or remove it." });
    }
  }

  /** `known` is the real path of what is known to be a regular file. */
  function read(file: string, segments: readonly string[], known?: string): void {
    // A thousand rules are read at every start, and this is three times as quick where it is enough.
    const plain = known ? readFileSync(file, "utf8") : undefined;
    const text = plain === undefined || /[\0\r\ufeff]/.test(plain) ? readConfigText(file) : plain;
    if (text === undefined) throw new Error("it is a link that leads nowhere");
    if (text.includes("\0")) throw new Error("it is not text");
    const { frontmatter, body } = parseMarkdown(text);
    found.resources.push({ frontmatter, body, file, real: known ?? realpathSync.native(file), segments });
  }

  function walk(folder: string, segments: readonly string[], real = realpathSync.native(folder)): void {
    if (visited.has(real) || visited.size > MAX_FOLDERS) return;
    if (visited.add(real).size > MAX_FOLDERS) throw new Error(`${root} holds more than ${MAX_FOLDERS} folders`);
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    const named = fileName && entries.find(({ name }) => name.toLowerCase() === fileName.toLowerCase());
    for (const entry of named ? [named] : entries) {
      const { name } = entry;
      if (name === "node_modules" || name === ".git" || /^\.[#_]/.test(name)) continue;
      const path = folder + sep + name;
      const known = entry.isFile() || entry.isDirectory() ? real + sep + name : undefined;
      attempt(path, () => {
        if (isFolder(entry, path)) walk(path, [...segments, name], known);
        else if (named || (!fileName && /\.md$/i.test(name))) read(path, [...segments, stem(name)], known);
      });
    }
  }

  attempt(root, () => {
    const stats = statIfPresent(root);
    if (stats?.isDirectory()) walk(root, []);
    else if (stats) read(root, [stem(basename(root))]);
  });
  return found;
}

const stem = (name: string): string => name.replace(/\.md$/i, "");

function isFolder(entry: Dirent, path: string): boolean {
  return (entry.isSymbolicLink() ? statSync(path) : entry).isDirectory();
}
