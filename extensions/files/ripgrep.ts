import { basename, dirname, join } from "node:path";
import { Minimatch } from "minimatch";
import { errorMessage } from "#core/errors";
import type { ToolCall } from "#core/tool";
import { statOf } from "./disk.ts";
import { describeMissing } from "./missing.ts";
import { RIPGREP_ARGS, targetOf, type Workspace } from "./workspace.ts";

const TIMEOUT_MS = 60_000;

export interface Search {
  readonly targets: ToolCall["targets"];
  readonly path: string;
  readonly glob?: string;
  readonly args: readonly string[];
  readonly signal: AbortSignal | undefined;
}

export interface Found {
  readonly output: string;
  /** The absolute path of a file named in `output`, or undefined if it is hidden or does not match the glob. */
  locate(name: string): string | undefined;
  /** Why the output is not complete. */
  readonly warning?: string;
}

export async function ripgrep(workspace: Workspace, search: Search): Promise<Found> {
  const { core, isHidden } = workspace;
  const { path, glob, signal } = search;
  const real = targetOf(search, path);
  const stats = statOf(real);
  if (!stats) throw new Error(await describeMissing(workspace, path));
  if (!stats.isFile() && !stats.isDirectory()) throw new Error(`${path} is neither a regular file nor a directory.`);
  const [cwd, operand] = stats.isFile() ? [dirname(real), `./${basename(real)}`] : [real, "."];
  const options = { cwd, env: core.family.env(), signal, timeoutMs: TIMEOUT_MS };
  const { code, stdout, stderr, stopped } = await core.host.processes
    .run("rg", [...RIPGREP_ARGS, ...search.args, "--", operand], options)
    .catch((error) => {
      throw new Error(`ripgrep could not start (${errorMessage(error)}). Use bash, or install ripgrep.`);
    });
  signal?.throwIfAborted();
  // Without a message, code 2 stands for files that could not be opened.
  if (code === 2 && stdout.length === 0 && stderr.length > 0) throw new Error(stderr.toString().trim());

  const matches = glob ? globMatcher(glob) : () => true;
  return {
    output: stdout.toString(),
    locate(name) {
      if (stats.isFile()) return path; // The gate has judged this very file.
      const relative = name.slice("./".length);
      if (!matches(relative)) return undefined;
      const file = join(path, relative);
      return isHidden(file) || (real !== path && isHidden(join(real, relative))) ? undefined : file;
    },
    warning:
      stopped &&
      `The search ${stopped === "timeout" ? "took over a minute" : "found too much"} and was stopped: narrow it.`,
  };
}

/** Not ripgrep's `--glob`, which brings back ignored files: a glob for everything would search node_modules. */
function globMatcher(glob: string): (relative: string) => boolean {
  const globs = glob.includes("{") ? [glob] : glob.split(/,\s*/);
  const options = { dot: true, nocomment: true };
  const matchers = globs.map(
    (one) => new Minimatch(one.replace(/^\.\//, ""), { ...options, matchBase: !one.includes("/") }),
  );
  const [excluding, including] = [matchers.filter(({ negate }) => negate), matchers.filter(({ negate }) => !negate)];
  return (relative) =>
    excluding.every((matcher) => matcher.match(relative)) &&
    (including.length === 0 || including.some((matcher) => matcher.match(relative)));
}

/** Arguments that spare ripgrep the files whose extension a glob rules out. */
export function narrowTo(glob: string | undefined): string[] {
  const extension = glob?.match(/^[^!,{]*\*(\.\w+|\.\{[\w,]+\})$/)?.[1];
  return extension ? [`--type-add=wanted:*${extension}`, "--type=wanted"] : [];
}
