import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Type } from "typebox";
import type { SearchDetails } from "#core/file-tools";
import type { Tool } from "#core/tool";
import { statOf } from "./disk.ts";
import { listResults } from "./listing.ts";
import { describeMissing } from "./missing.ts";
import { pathSubject, targetOf, type Workspace } from "./workspace.ts";

const DEFAULT_LIMIT = 500;

const parameters = Type.Object({
  path: Type.Optional(Type.String({ description: "Default: the working directory" })),
  limit: Type.Optional(Type.Integer({ minimum: 0, description: `Default ${DEFAULT_LIMIT}` })),
  offset: Type.Optional(Type.Integer({ minimum: 0, description: "Entries to skip" })),
});

export function createLsTool(workspace: Workspace): Tool<typeof parameters, SearchDetails> {
  const { core, isHidden } = workspace;
  return {
    name: "ls",
    label: "List",
    deferred: true,
    description: "List a folder, dotfiles included. Folders end in / and links in @.",
    parameters,
    normalize: (input) => ({ ...input, path: workspace.resolve(input.path ?? ".") }),
    access: ({ path = "." }) => [{ kind: "read", path: core.session.resolve(path) }],
    subject: (input) => pathSubject(core, input) ?? ".",
    async execute({ targets, input: { path = core.session.cwd(), offset, limit = DEFAULT_LIMIT } }) {
      const real = targetOf({ targets }, path);
      const stats = statOf(real);
      if (!stats) throw new Error(await describeMissing(workspace, path));
      if (!stats.isDirectory()) throw new Error(`${path} is not a directory. Use read for a file.`);
      const rows = (await readdir(real, { withFileTypes: true }))
        .filter(({ name }) => !isHidden(join(path, name)) && (real === path || !isHidden(join(real, name))))
        .map((entry) => entry.name + (entry.isDirectory() ? "/" : entry.isSymbolicLink() ? "@" : ""))
        .sort();
      return listResults(core, rows, { unit: "entries", offset, limit, none: "The folder is empty." });
    },
  };
}
