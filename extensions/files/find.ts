import { resolve } from "node:path";
import { type Static, Type } from "typebox";
import type { SearchDetails } from "#core/file-tools";
import { expandHome } from "#core/paths";
import type { Tool } from "#core/tool";
import { listResults } from "./listing.ts";
import { narrowTo, ripgrep } from "./ripgrep.ts";
import { shortPath, type Workspace } from "./workspace.ts";

const DEFAULT_LIMIT = 200;

const parameters = Type.Object({
  pattern: Type.String({ description: "Glob, such as src/**/*.ts. Without a slash it matches names at any depth" }),
  path: Type.Optional(Type.String({ description: "Folder; default: the working directory" })),
  limit: Type.Optional(Type.Integer({ minimum: 0, description: `Default ${DEFAULT_LIMIT}` })),
  offset: Type.Optional(Type.Integer({ minimum: 0, description: "Results to skip" })),
});
type Input = Static<typeof parameters>;

export function createFindTool(workspace: Workspace): Tool<typeof parameters, SearchDetails> {
  const { core } = workspace;

  /** A pattern that starts outside `path` gives its folders to `path`, where the gate sees them. */
  function normalize(input: Input): Input & { path: string } {
    const path = workspace.resolve(input.path ?? ".");
    const pattern = expandHome(input.pattern, core.host.paths.home);
    const folders = /^(\/|\.\.\/)/.test(pattern) && pattern.match(/^[^*?[{]*\//)?.[0];
    if (!folders) return { ...input, path };
    return { ...input, path: resolve(path, folders), pattern: `./${pattern.slice(folders.length)}` };
  }

  return {
    name: "find",
    label: "Glob",
    deferred: true,
    description: "Find files by name. Skips what git ignores, unless path is inside it.",
    parameters,
    normalize,
    access: (input) => [{ kind: "read", path: normalize(input).path }],
    subject: ({ pattern }) => pattern,
    async execute({ targets, input, signal }) {
      const { path, pattern: glob, offset, limit = DEFAULT_LIMIT } = normalize(input);
      const args = ["--files", ...narrowTo(glob)];
      const { output, locate, warning } = await ripgrep(workspace, { targets, path, glob, args, signal });
      const files = output.split("\0").slice(0, -1).sort();
      const rows = files.flatMap((name) => locate(name) ?? []).map((file) => shortPath(core, file));
      return listResults(core, rows, { unit: "files", offset, limit, none: "No files found.", warning });
    },
  };
}
