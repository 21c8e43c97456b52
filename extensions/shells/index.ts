import type { Core } from "#core/core";
import type { ToolCall } from "#core/pipeline";
import type { Confine } from "#core/process";
import { bashTool, type Shell } from "./bash.ts";
import { createCommandRunner } from "./command.ts";
import { createDirectory } from "./directory.ts";

export interface Shells {
  /** Where the next command will start. */
  cwd(): string;
  /** Holds an approved command to the directory that it was approved for. */
  pin(call: ToolCall): void;
}

export function installShells(core: Core, { confine }: { readonly confine?: Confine } = {}): Shells {
  const directory = createDirectory(core);
  const approved = new Map<string, string>();
  const shell: Shell = {
    directory,
    run: createCommandRunner(core, confine),
    directoryOf: (callId) => approved.get(callId) ?? directory.current(),
  };
  core.tools.add(bashTool(core, shell));
  core.pi.on("tool_execution_end", ({ toolCallId }) => void approved.delete(toolCallId));

  return {
    cwd: directory.current,
    pin({ id, accesses }) {
      for (const access of accesses) if (access.kind === "command") approved.set(id, access.cwd);
    },
  };
}
