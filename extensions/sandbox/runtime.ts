import { errorMessage } from "#core/errors";
import type { Family } from "#core/family";
import { sandboxAvailability } from "./availability.ts";
import { type Helper, startHelper } from "./helper.ts";
import { isEnabled, readConfig, type SandboxConfig } from "./settings.ts";

export type State =
  | { readonly kind: "off" }
  | { readonly kind: "running"; readonly helper: Helper }
  /** `refuses`: commands must not run without it. */
  | { readonly kind: "unavailable"; readonly message: string; readonly refuses: boolean };

/** The one sandbox of a family. */
export interface SandboxRuntime {
  isEnabled(): boolean;
  config(): SandboxConfig;
  /** Starts the sandbox if it is on. A failure is reported to the user, once. */
  state(): Promise<State>;
  /** Forgets a failure, so that the next `state` tries again. */
  retry(): void;
  stop(): Promise<void>;
}

export function createSandboxRuntime(family: Family): SandboxRuntime {
  const { host, settings } = family;
  const config = (): SandboxConfig => readConfig({ host, settings, project: family.project() });
  /** A string says why the helper could not start. */
  let starting: Promise<Helper | string> | undefined;
  let latest: Helper | string | undefined;
  let hasRun = false;

  async function start(): Promise<Helper | string> {
    for (const { message, fix } of config().findings) family.warnOnce(`${message} ${fix}`);
    const found = await sandboxAvailability(host);
    if (!found.ok) return `${found.problem}. ${found.fix}`;
    return startHelper(host, found.programs).catch((error) => `${errorMessage(error)}. Run "onecode doctor".`);
  }

  function forget(): void {
    starting = undefined;
    latest = undefined;
  }

  return {
    isEnabled: () => isEnabled(settings),
    config,
    async state() {
      if (!isEnabled(settings)) return { kind: "off" };
      if (typeof latest === "object" && !latest.isAlive()) forget();
      starting ??= start();
      latest = await starting;
      if (typeof latest === "object") {
        hasRun = true;
        return { kind: "running", helper: latest };
      }
      const { failIfUnavailable, allowUnsandboxed } = config();
      // Once it has run, a command may have been approved on the strength of it.
      const refuses = failIfUnavailable || !allowUnsandboxed || hasRun;
      const message = `The sandbox is on but cannot start, because ${latest}`;
      family.warnOnce(`${message}\n${refuses ? "No command will run." : "Commands run without it, and ask as usual."}`);
      return { kind: "unavailable", message, refuses };
    },
    retry: () => (typeof latest === "string" ? forget() : undefined),
    async stop() {
      const started = await starting;
      forget();
      if (typeof started === "object") await started.stop();
    },
  };
}
