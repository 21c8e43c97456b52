import { basename, join } from "node:path";
import { createTrust } from "#core/config/trust";
import type { CheckContext, CheckResult } from "#core/finding";
import { git } from "#core/git";
import { displayPath } from "#core/paths";
import { openLibrary, problemsOf } from "./library.ts";
import type { Instructions } from "./load.ts";
import { loadMemory, memoryIndex } from "./memory.ts";

const NAMES = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "ONECODE.md", ".claude/rules/**/*.md"];

/** Every instruction file, and when it is sent. `hiddenPaths` gives the test of what Read rules hide. */
export async function checkInstructions(
  context: CheckContext,
  hiddenPaths: (context: CheckContext) => (path: string) => boolean,
): Promise<CheckResult> {
  const { host, project, settings } = context;
  await settings.settleOwnership();
  const setup = { ...context, trust: createTrust(host), isHidden: hiddenPaths(context) };
  const library = openLibrary(setup, project.cwd);
  const memory = loadMemory(setup);
  const present = await filesInRepository(context);
  const nested = library.forPaths(present);
  const skipped = [...library.skipped, ...nested.skipped, ...memory.skipped];
  const short = (path: string): string => displayPath(path, project.cwd, host.paths.home);

  function use(one: Instructions): string {
    const later = one.scope ? `for ${one.scope.globs.join(", ")}` : "when its folder is touched";
    const when = library.files.includes(one) || one.kind === "memory" ? "from the start" : later;
    return `used ${when}: ${one.importedBy ? `imported by ${short(one.importedBy)}` : one.kind}, ${one.text.length} characters`;
  }

  const rows = new Map([
    ...[...library.found(), ...memory.files].map((one) => [one.file, use(one)] as const),
    ...skipped.map(
      ({ file, cause, reason }) => [file, `${cause === "excluded" ? "ignored" : "refused"}: ${reason}`] as const,
    ),
  ]);
  for (const file of present.filter((file) => !rows.has(file))) {
    const shadowed = basename(file) === "AGENTS.md" ? "there is a CLAUDE.md beside it, or " : "";
    rows.set(file, `ignored: ${shadowed}it is empty or a link to a file that is listed`);
  }
  const index = memoryIndex(setup);
  if (index && !rows.has(index)) rows.set(index, "not written yet");
  return {
    section: "Instructions",
    rows: [...rows].map(([file, status]) => [short(file), status]),
    findings: problemsOf({ files: library.files, skipped }).map((problem) => ({
      ...problem,
      level: "warning",
      area: "instructions",
    })),
  };
}

/** The files of subfolders too, which a session finds only as it gets there. Outside git there is no such list. */
async function filesInRepository({ host, project }: CheckContext): Promise<string[]> {
  const globs = NAMES.map((name) => `:(glob)**/${name}`);
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...globs];
  const { stdout } = await git(host, args, { cwd: project.root });
  return stdout.split("\0").flatMap((path) => (path ? join(project.root, path) : []));
}
