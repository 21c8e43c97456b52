import { join } from "node:path";
import type { ExtensionContext, ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { settingsEnv } from "./config/env.ts";
import { claimProjectFolder, projectFolder } from "./config/project-folder.ts";
import { createSettings, type Settings } from "./config/settings.ts";
import { createTrust, type Trust, type TrustItem } from "./config/trust.ts";
import { createDialogs, type Dialogs } from "./dialogs.ts";
import type { Level } from "./frontend.ts";
import { createHolds, type Holds } from "./holds.ts";
import type { Host } from "./host.ts";
import { createJobs, type Jobs } from "./jobs.ts";
import type { Outage } from "./outage.ts";
import type { Env } from "./process.ts";
import { type Project, projectAt } from "./project.ts";
import { plainText } from "./safe-text.ts";

/** What a main session shares with its children. `/new`, `/resume` and `/reload` each start a new family. */
export interface Family {
  readonly host: Host;
  readonly settings: Settings;
  readonly dialogs: Dialogs;
  readonly jobs: Jobs;
  readonly holds: Holds;
  /** The models that failover has found to be out, by `nameOf`. */
  readonly outages: Map<string, Outage>;
  readonly trust: Trust;
  /** Whether the user has approved this. The trust dialog is the first start step, so later steps see its answer. */
  isTrusted(item: TrustItem): boolean;
  /** A resumed session can lie in another project, and pi says so only at `session_start`: do not keep it earlier. */
  project(): Project;
  /** The main session's context, between its start and its shutdown. */
  mainContext(): ExtensionContext | undefined;
  /** The main session's folder for logs and spilled output. Whoever writes there creates it. */
  folder(): string;
  /** Where the model may keep temporary files without asking. Whoever writes there creates it. */
  scratchFolder(): string;
  /** The one file that plan mode may write. It is named after the session, so a resumed one finds it again. */
  planFile(): string;
  /** The environment for commands, hooks and servers: the user's own, the `env` setting, and what `extendEnv` has added. */
  env(): Env;
  /** `source` is asked each time, with the environment so far, and returns the variables that it sets. */
  extendEnv(source: (env: Env) => Env): void;
  /** The main session's screen, while it runs in a front end that can draw. */
  screen(): ExtensionUIContext | undefined;
  /** Tells the user, not the model. What a command tells at the default level, `info`, is its answer. */
  tell(text: string, level?: Level): void;
  warn(message: string): void;
  /** For a problem that is found again and again, such as each time a file is read. */
  warnOnce(message: string): void;
  /** Called by core as the main session starts and ends. */
  open(ctx: ExtensionContext): void;
  close(): void;
}

type Places = Readonly<Record<"folder" | "scratch" | "plan", string>>;

function placesOf(host: Host, stored: string, sessionId: string): Places {
  const folder = join(stored, "sessions", sessionId);
  return { folder, scratch: join(folder, "scratch"), plan: join(host.paths.state, "plans", `${sessionId}.md`) };
}

export function createFamily(host: Host, trust: Trust = createTrust(host)): Family {
  let project = projectAt(host.cwd);
  let main: ExtensionContext | undefined;
  let places: Places | undefined;
  const envSources: ((env: Env) => Env)[] = [];
  const warned = new Set<string>();
  const dialogs = createDialogs(host.frontend, () => main !== undefined);
  const tell = (text: string, level: Level = "info"): void => host.frontend.tell(plainText(text), level);
  const warn = (message: string): void => tell(message, "warning");

  const settings = createSettings(host, {
    project: () => project,
    trust,
    onFinding: ({ message, fix }) => warn(`${message} ${fix}`),
  });
  const placesNow = (): Places => places ?? placesOf(host, projectFolder(host, project), "unstarted");
  const folder = (): string => placesNow().folder;

  return {
    host,
    settings,
    trust,
    isTrusted: (item) => trust.isTrusted(project, item),
    dialogs,
    project: () => project,
    mainContext: () => main,
    folder,
    jobs: createJobs(folder),
    holds: createHolds(),
    outages: new Map(),
    scratchFolder: () => placesNow().scratch,
    planFile: () => placesNow().plan,
    env: () =>
      envSources.reduce((env, source) => Object.assign(env, source(env)), { ...host.env, ...settingsEnv(settings) }),
    extendEnv: (source) => void envSources.push(source),
    screen: () => (host.frontend.can.draw ? main?.ui : undefined),
    tell,
    warn,
    warnOnce(message) {
      if (!warned.has(message)) warn(message);
      warned.add(message);
    },
    open(ctx) {
      main = ctx;
      // The id becomes part of paths that need no approval, and an imported session file can hold any.
      const sessionId = ctx.sessionManager.getSessionId().replace(/[^\w-]/g, "_");
      if (ctx.cwd !== project.cwd) project = projectAt(ctx.cwd);
      places = placesOf(host, claimProjectFolder(host, project), sessionId);
    },
    close() {
      dialogs.close();
      main = undefined;
    },
  };
}
