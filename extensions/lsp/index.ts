import { Type } from "typebox";
import { unlessAborted } from "#core/abort";
import type { ReadRules } from "#core/approval";
import type { Core } from "#core/core";
import { displayPath } from "#core/paths";
import type { ToolCall } from "#core/pipeline";
import { textResult } from "#core/tool";
import { runCommand } from "./command.ts";
import { sourceText } from "./disk.ts";
import type { LanguageServers } from "./pool.ts";
import { listProblems } from "./problems.ts";
import { followRounds } from "./rounds.ts";
import { DIAGNOSTICS_ENTRY, renderDiagnostics } from "./row.ts";

const DiagnosticsInput = Type.Object({ path: Type.String() });

export interface Lsp {
  /** A `before` step: starts a file's server, and keeps the text that an edit is about to replace. */
  touch(call: ToolCall): void;
}

export function installLsp(core: Core, servers: LanguageServers, { isHidden }: ReadRules): Lsp {
  const { pi, session, host, family } = core;
  const shown = (path: string): string => displayPath(path, session.cwd(), host.paths.home);

  core.tools.add({
    name: "lsp_diagnostics",
    label: "Diagnostics",
    deferred: true,
    description:
      "Get all of a file's errors and warnings from its language server. New ones already follow your edits.",
    parameters: DiagnosticsInput,
    normalize: ({ path }) => ({ path: session.resolve(path) }),
    access: ({ path }) => [{ kind: "read", path }],
    subject: ({ path }) => path && shown(path),
    async execute({ input: { path }, signal }) {
      if (sourceText(path) === undefined) throw new Error(`${shown(path)} is not a readable file of at most 2 MB.`);
      const found = servers.lookup(path, session.cwd());
      if (found.kind !== "ready") throw new Error(`${found.problem}. Run the project's own checks instead.`);
      const problems = await unlessAborted(found.checker.inspect(path), signal);
      if (!problems) throw new Error("The check was interrupted.");
      return textResult(listProblems(problems, shown) || `No errors or warnings in ${shown(path)}.`);
    },
  });

  if (core.profile.kind === "main") {
    pi.on("session_shutdown", () => servers.reset());
    pi.registerEntryRenderer(DIAGNOSTICS_ENTRY, renderDiagnostics);
    pi.registerCommand("lsp", {
      description: "Show language servers; restart, or trust one",
      handler: (args) => runCommand(args, family, servers),
    });
  }
  return { touch: followRounds(core, servers, isHidden) };
}
