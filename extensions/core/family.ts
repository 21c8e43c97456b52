import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { createSettings, type Settings } from "./config/settings.ts";
import { createDialogs, type Dialogs } from "./dialogs.ts";
import type { Host } from "./host.ts";
import { createJobs, type Jobs } from "./jobs.ts";
import { projectSlug } from "./paths.ts";
import type { Env } from "./process.ts";
import { type Project, projectAt } from "./project.ts";
import { plainText } from "./safe-text.ts";

/** What a main session shares with its children. `/new`, `/resume` and `/reload` each start a new family. */
export interface Family {
  readonly host: Host;
  readonly settings: Settings;
  readonly dialogs: Dialogs;
  readonly jobs: Jobs;
  /** A resumed session can lie in another project, and pi says so only at `session_start`: do not keep it earlier. */
  project(): Project;
  /** The main session's context, between its start and its shutdown. */
  mainContext(): ExtensionContext | undefined;
  /** The main session's folder for logs and spilled output. Whoever writes there creates it. */
  folder(): string;
  /** The environment for commands, hooks and servers: the user's own, with what `extendEnv` has added. */
  env(): Env;
  /** `source` is asked each time, with the environment so far, and returns the variables that it sets. */
  extendEnv(source: (env: Env) => Env): void;
  /** Tells the user, not the model: in the transcript, or on stderr when there is none. */
  warn(message: string): void;
  /** Called by core as the main session starts and ends. */
  open(ctx: ExtensionContext): void;
  close(): void;
}

export function createFamily(host: Host): Family {
  let project = projectAt(host.cwd);
  let main: ExtensionContext | undefined;
  let sessionId = "unstarted";
  const envSources: ((env: Env) => Env)[] = [];

  const dialogs = createDialogs(() => main, host.env);
  const folder = (): string => join(host.paths.state, "projects", projectSlug(project.root), "sessions", sessionId);

  function warn(message: string): void {
    if (main?.hasUI) main.ui.notify(plainText(message), "warning");
    else process.stderr.write(`onecode: ${plainText(message)}\n`);
  }

  return {
    host,
    settings: createSettings(host, {
      project: () => project,
      isTrusted: () => false,
      onFinding: ({ message, fix }) => warn(`${message} ${fix}`),
    }),
    dialogs,
    project: () => project,
    mainContext: () => main,
    folder,
    jobs: createJobs(folder),
    env: () => envSources.reduce((env, source) => Object.assign(env, source(env)), { ...host.env }),
    extendEnv: (source) => void envSources.push(source),
    warn,
    open(ctx) {
      main = ctx;
      sessionId = ctx.sessionManager.getSessionId();
      if (ctx.cwd !== project.cwd) project = projectAt(ctx.cwd);
    },
    close() {
      dialogs.close();
      main = undefined;
    },
  };
}
