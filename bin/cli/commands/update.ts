import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Installation } from "#core/host";
import { shellQuote } from "#core/shell/quote";
import type { Define } from "../subcommands.ts";

interface UpdateOptions {
  readonly extensions?: boolean;
  readonly extension?: string;
  readonly models?: boolean;
  readonly all?: boolean;
  readonly self?: boolean;
  readonly approve?: boolean;
  readonly offline?: boolean;
}

/** pi's own `update` would install pi over onecode, so only its package and catalog updates are passed on. */
export const define: Define = (command, { host, runPi }) => {
  command
    .argument("[source]", "One pi package to update")
    .option("--self", "Say how to upgrade onecode (the default)")
    .option("--extensions", "Update every installed pi package")
    .option("--extension <source>", "Update one pi package")
    .option("--models", "Refresh the model catalog")
    .option("--all", "Both --self and --extensions")
    .option("-a, --approve", "Include the project's packages")
    .option("--no-approve", "Leave the project's packages out")
    .option("--offline", "Use no network")
    .action(async (source: string | undefined, options: UpdateOptions) => {
      const namesSelf = ["self", "pi", "onecode"].includes(source ?? "");
      const one = options.extension ?? (namesSelf ? undefined : source);
      const targets = [
        ...(options.extensions || options.all ? ["--extensions"] : []),
        ...(one ? ["--extension", one] : []),
        ...(options.models ? ["--models"] : []),
      ];
      if (namesSelf || options.self || options.all || targets.length === 0) {
        process.stdout.write(upgradeAdvice(host().installation));
      }
      if (targets.length === 0) return;
      if (options.offline) process.env.PI_OFFLINE = "1";
      const trust = options.approve === undefined ? [] : [options.approve ? "--approve" : "--no-approve"];
      await runPi(["update", ...targets, ...trust]);
    });
};

export function upgradeAdvice({ version, piVersion, root, executable }: Omit<Installation, "bundle">): string {
  const name = `onecode ${version} (pi ${piVersion})`;
  if (executable) return `${name} is a standalone executable. To upgrade it, replace ${executable} with a newer one.\n`;
  const [how, command] = root.includes("/Cellar/")
    ? ["was installed by Homebrew", "brew update && brew upgrade onecode"]
    : existsSync(join(root, ".git"))
      ? ["runs from a git checkout", `cd ${shellQuote(root)} && git pull && npm install`]
      : [`is installed in ${root}`, "npm install -g <the newer tarball, or the git URL that you installed from>"];
  return `${name} ${how}. To upgrade it:\n\n  ${command}\n`;
}
