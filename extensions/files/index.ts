import type { Core } from "#core/core";
import type { AddChangeTool } from "#core/file-tools";
import { followLinks } from "#core/paths";
import type { Guard } from "#core/pipeline";
import { createChanges } from "./changes.ts";
import { createEditTool } from "./edit.ts";
import { createFindTool } from "./find.ts";
import { createGrepTool } from "./grep.ts";
import { createKnownFiles } from "./known-files.ts";
import { createLsTool } from "./ls.ts";
import { describeOutsideChanges } from "./outside-changes.ts";
import { createReadTool } from "./read.ts";
import type { FilesOptions, Workspace } from "./workspace.ts";
import { writeTool } from "./write.ts";

export interface Files {
  readonly guard: Guard;
  readonly addChangeTool: AddChangeTool;
}

/** read, write, edit, grep, find and ls, and the notices about files that change behind the model's back. */
export function installFiles(core: Core, options: FilesOptions): Files {
  const known = createKnownFiles();
  /** Where each call's path led just before the gate judged it. */
  const judged = new Map<string, string>();
  const workspace: Workspace = {
    ...options,
    core,
    known,
    target(callId, path) {
      const real = followLinks(path);
      if (real === judged.get(callId)) return real;
      throw new Error(`${path} now leads to another file than when the call was approved, so nothing was done.`);
    },
  };

  const changes = createChanges(workspace);
  core.tools.add(createReadTool(workspace));
  changes.add(writeTool);
  changes.add(createEditTool(options.view));
  core.tools.add(createGrepTool(workspace));
  core.tools.add(createFindTool(workspace));
  core.tools.add(createLsTool(workspace));

  core.session.onStart((ctx) => known.restore(ctx.sessionManager.getBranch()));
  core.pi.on("session_tree", (_event, ctx) => known.restore(ctx.sessionManager.getBranch()));
  core.pi.on("tool_execution_end", ({ toolCallId }) => void judged.delete(toolCallId));
  core.notices.poll(() => describeOutsideChanges(workspace));

  return {
    addChangeTool: changes.add,
    guard(call) {
      const [access] = call.accesses;
      if (access && "path" in access) judged.set(call.id, followLinks(access.path));
      return changes.guard(call);
    },
  };
}
