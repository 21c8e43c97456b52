import { onTestFinished } from "vitest";
import { createWorkspace, type Workspace, type WorkspaceOptions } from "./workspace.ts";

export type { Json, ModelRequest } from "./model/request.ts";
export { isCompaction, type Model, startModel } from "./model/server.ts";
export { call, calls, fail, hold, type Step, say } from "./model/steps.ts";
export type { Rpc } from "./rpc.ts";
export type { Terminal } from "./terminal.ts";
export { isAlive, until } from "./wait.ts";
export { createWorkspace, MODELS, REPOSITORY, type Workspace, type WorkspaceOptions } from "./workspace.ts";

/** For `args`: lifts the gate. */
export const UNGATED = ["--dangerously-skip-permissions"];

/** For `piSettings`: lets a short conversation be compacted. */
export const COMPACTABLE = { compaction: { keepRecentTokens: 1 } };

/** A workspace that is disposed of, with every process started through it, when the current test ends. */
export async function setup(options?: WorkspaceOptions): Promise<Workspace> {
  const workspace = await createWorkspace(options);
  onTestFinished(workspace.dispose);
  return workspace;
}
