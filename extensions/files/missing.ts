import { basename, dirname, join, parse, relative } from "node:path";
import { diffChars } from "diff";
import { followLinks, isFolder, isInside, isPresent, namesIn } from "#core/paths";
import { isReadable, RIPGREP_ARGS, shortPath, type Workspace } from "./workspace.ts";

const SEARCH_MS = 1000;
const MAX_NAMED = 3;
const MAX_ENTRIES = 5000;

/** Says that a path does not exist, and which one was probably meant. */
export async function describeMissing(workspace: Workspace, path: string): Promise<string> {
  const { core } = workspace;
  const mayName = (other: string): boolean => isReadable(workspace, other, followLinks(other));
  const near = [...(await namesakes(workspace, path)), ...misspelled(path)].values().filter(mayName).take(MAX_NAMED);
  const names = [...new Set(near.map((other) => shortPath(core, other)))];
  const hint =
    names.length > 0 ? `Did you mean ${names.join(" or ")}?` : `The working directory is ${core.session.cwd()}.`;
  return `${path} does not exist. ${hint}`;
}

/** Files of the same name elsewhere in the working directory, those with the most folders in common first. */
async function namesakes({ core }: Workspace, path: string): Promise<string[]> {
  const cwd = core.session.cwd();
  if (!isInside(path, cwd)) return [];
  const args = [
    ...RIPGREP_ARGS,
    "--files",
    `--type-add=wanted:${basename(path).replace(/[^\w.-]/g, "?")}`,
    "--type=wanted",
  ];
  const options = { cwd, env: core.family.env(), timeoutMs: SEARCH_MS };
  const found = await core.host.processes.run("rg", args, options).catch(() => undefined); // It is only a hint.
  const folders = new Set(relative(cwd, path).split("/"));
  const shared = (name: string): number => name.split("/").filter((part) => folders.has(part)).length;
  const names = found?.stdout.toString().split("\0").slice(0, -1) ?? [];
  return names.sort((a, b) => shared(b) - shared(a) || a.length - b.length).map((name) => join(cwd, name));
}

/** What the path would be with its first missing part spelled as something that is there. */
function misspelled(path: string): string[] {
  let missing = path;
  while (!isFolder(dirname(missing))) missing = dirname(missing);
  const wanted = basename(missing).toLowerCase();
  const distance = (name: string): number => {
    if (parse(name).name === parse(wanted).name) return 1;
    const changes = diffChars(wanted, name, { maxEditLength: Math.min(4, Math.floor(wanted.length / 3) + 1) });
    return changes?.reduce((sum, { added, removed, count }) => sum + (added || removed ? count : 0), 0) ?? Number.NaN;
  };
  const entries = namesIn(dirname(missing)).slice(0, MAX_ENTRIES);
  const scored = entries.map((name) => ({
    name,
    score: name === basename(missing) ? Number.NaN : distance(name.toLowerCase()),
  }));
  const best = Math.min(...scored.flatMap(({ score }) => (Number.isNaN(score) ? [] : score)));
  const nearest = scored.filter(({ score }) => score === best).map(({ name }) => join(dirname(missing), name));
  return nearest.map((start) => join(start, relative(missing, path))).filter(isPresent);
}
