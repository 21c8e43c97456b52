import type { ExtensionAPI, ExtensionContext, SessionStartEvent } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "./errors.ts";
import type { Family } from "./family.ts";
import { resolveToolPath } from "./paths.ts";

/** Which kind of session `compose` builds. A child has no questionnaire, panels or commands. */
export type Profile =
  | { readonly kind: "main" }
  | { readonly kind: "child"; readonly id: string; readonly name: string; readonly agentType: string };

/** A throw blocks every tool call, where pi's `session_start` would only log it. */
export type StartStep = (ctx: ExtensionContext, event: SessionStartEvent) => void | Promise<void>;

/** Ends the turn as a failure. Only a child's parent hears of a child's. */
export type Stop = (ctx: ExtensionContext, message: string) => void;

/** The session scope: one conversation, the main one or a child's. */
export interface Session {
  /** Where tools work. It starts as pi's `ctx.cwd`, which unlike this cannot move into a worktree. */
  cwd(): string;
  moveTo(cwd: string): void;
  /** Makes a path from the model absolute. */
  resolve(path: string): string;
  /** For a step that no other feature waits for. It runs after all those of the `start` list in `compose`. */
  onStart(step: StartStep): void;
  /** Called once, by `installPipeline`. */
  install(ordered: readonly StartStep[]): void;
  /** Why tools cannot run, or undefined once every start step has finished. */
  notReady(): string | undefined;
}

export function createSession(pi: ExtensionAPI, family: Family, profile: Profile): Session {
  const steps: StartStep[] = [];
  let cwd = family.host.cwd;
  let notReady: string | undefined = "the session has not started";

  pi.on("session_start", async (event, ctx) => {
    cwd = ctx.cwd;
    try {
      if (profile.kind === "main") family.open(ctx);
      for (const step of steps) await step(ctx, event);
      notReady = undefined;
    } catch (error) {
      notReady = `the session failed to start (${errorMessage(error)})`;
      family.warn(`No tool will run because ${notReady}. Run "onecode doctor".`);
    }
  });
  if (profile.kind === "main") pi.on("session_shutdown", () => family.close());

  return {
    cwd: () => cwd,
    moveTo(next) {
      cwd = next;
    },
    resolve: (path) => resolveToolPath(path, cwd, family.host.paths.home),
    onStart: (step) => void steps.push(step),
    install: (ordered) => void steps.unshift(...ordered),
    notReady: () => notReady,
  };
}
