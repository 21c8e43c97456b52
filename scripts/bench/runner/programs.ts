import { join } from "node:path";
import { createWorkspace, type Workspace, type WorkspaceOptions } from "../../../test/support/workspace.ts";
import { piDir, root } from "../../bundle/packages.mjs";

const NODE = [process.execPath, "--require", join(import.meta.dirname, "usage-probe.cjs")];

/** Of the agent's own process, over its whole life. */
export interface Usage {
  readonly cpuMs: number;
  readonly peakMb: number;
}

export function onecodeIn(options: WorkspaceOptions = {}): Promise<Workspace> {
  return createWorkspace({ ...options, command: [...NODE, join(root, "bin/onecode.cjs")] });
}

/** Stock pi gets the same files and settings, but not `args`. */
export async function piIn(options: WorkspaceOptions = {}): Promise<Workspace> {
  const pi = await createWorkspace({ ...options, args: [], command: [...NODE, join(piDir, "dist/bundle/cli.js")] });
  pi.env.PI_CODING_AGENT_DIR = pi.path("~/.onecode/agent");
  return pi;
}

/** What the latest run in one of these workspaces used. */
export function usageOf(workspace: Workspace): Usage {
  return JSON.parse(workspace.read("~/usage.json"));
}

/** Files for the model to read, of about 1.3 KB each. */
export function sampleFiles(count: number): Record<string, string> {
  const paths = Array.from({ length: count }, (_, index) => `src/file-${index}.txt`);
  return Object.fromEntries(paths.map((path) => [path, `A line of ${path}.\n`.repeat(50)]));
}
