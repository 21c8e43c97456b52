import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type TObject, type TSchema, Type } from "typebox";
import type { Automatic, Bounds } from "#core/approval";
import type { Core } from "#core/core";
import type { JsonObject } from "#core/json";
import { type Guard, type Refusal, refuse, type ToolCall } from "#core/pipeline";
import type { Confine } from "#core/process";
import type { StartStep } from "#core/session";
import { parseShell } from "#core/shell/parse";
import type { ShellLine } from "#core/shell/types";
import { runCommand } from "./command.ts";
import { isExcluded, namesCredentials } from "./commands.ts";
import { confineLaunch } from "./confine.ts";
import type { Wrapping } from "./helper.ts";
import type { SandboxRuntime } from "./runtime.ts";
import { switchSandbox } from "./switch.ts";

export { createSandboxRuntime } from "./runtime.ts";

const LEAVE = "dangerouslyDisableSandbox";
const NOTICE =
  "Commands run in a sandbox: they can write only in the working directories and $TMPDIR (use it instead of /tmp), and a new host needs approval.";

export interface SandboxNeeds {
  bounds(): Bounds;
  authorizeConnection(ctx: ExtensionContext, url: string, commands: readonly string[]): Promise<Refusal | undefined>;
}

export interface Sandbox {
  readonly start: StartStep;
  readonly confine: Confine;
  /** Refuses a command that would have to run outside the sandbox, where that is not allowed. */
  readonly guard: Guard;
  /** Leaving the sandbox always needs approval. */
  insists(call: ToolCall): string | undefined;
  /** Whether a call is certain to run in the sandbox. */
  confines(call: ToolCall): Promise<boolean>;
  /** Allows a command that is certain to be confined. */
  readonly automatic: Automatic;
  /** For this session, and for every project from now on. */
  switchOn(): Promise<void>;
}

/** `runtime` is the family's. */
export function installSandbox(core: Core, runtime: SandboxRuntime, needs: SandboxNeeds): Sandbox {
  const { family, host } = core;
  const parse = (command: string, cwd: string): ShellLine => parseShell(command, { cwd, home: host.paths.home });
  const leaves = (input: Readonly<JsonObject>): boolean => input[LEAVE] === true;
  const staysOutside = (input: Readonly<JsonObject>, cwd: string): boolean =>
    leaves(input) || isExcluded(parse(String(input.command), cwd), runtime.config().excluded);
  /** Only a call of our own tools is confined: something else can be judged under bash's name. */
  const commandOf = ({ tool, accesses: [access] }: ToolCall): { command: string; cwd: string } | undefined =>
    tool?.countsAs === "bash" && access?.kind === "command" && runtime.isEnabled() ? access : undefined;
  async function confines(call: ToolCall): Promise<boolean> {
    const access = commandOf(call);
    return access !== undefined && !staysOutside(call.input, access.cwd) && (await runtime.state()).kind === "running";
  }
  const { context, refresh, start } = installPresence(core, runtime);

  const connect: Wrapping["connect"] = async (url, commands, signal) => {
    const ctx = Object.create(context() ?? null, { signal: { value: signal } });
    const refusal = await needs.authorizeConnection(ctx, url, commands);
    if (refusal?.stopTurn) context()?.abort();
    return refusal?.reason;
  };

  return {
    start,
    async switchOn() {
      await switchSandbox(family, true, "user");
      await refresh();
    },
    async confine(launch, input) {
      if (!runtime.isEnabled() || staysOutside(input, launch.cwd)) return { launch };
      const state = await runtime.state();
      if (state.kind === "unavailable" && state.refuses) throw new Error(state.message);
      if (state.kind !== "running") return { launch };
      const label = String(input.command);
      return confineLaunch(family, runtime, {
        launch,
        bounds: needs.bounds(),
        helper: state.helper,
        label,
        connect,
      });
    },
    async guard(call) {
      if (!commandOf(call)) return undefined;
      if (leaves(call.input) && !runtime.config().allowUnsandboxed) {
        return refuse(`The settings let no command leave the sandbox. Run it without ${LEAVE}, or tell the user.`);
      }
      const state = await runtime.state();
      return state.kind === "unavailable" && state.refuses ? refuse(`No command can run. ${state.message}`) : undefined;
    },
    confines,
    insists: (call) =>
      commandOf(call) && leaves(call.input) ? "This command would run outside the sandbox." : undefined,
    async automatic({ call, mode, isProtected }) {
      const access = commandOf(call);
      // The sandbox does not protect the project's own files, which plan mode and the classifier do.
      if (!access || isProtected || mode === "plan" || mode === "auto" || !runtime.config().autoAllow) return undefined;
      if (namesCredentials(parse(access.command, access.cwd))) return undefined;
      return (await confines(call)) ? { kind: "allow" } : undefined;
    },
  };
}

/** Starts and stops the sandbox with the session, and shows it to the user and the model. */
function installPresence(
  core: Core,
  runtime: SandboxRuntime,
): { context(): ExtensionContext | undefined; refresh(): Promise<void>; start: StartStep } {
  const { pi, host, family, profile, notices } = core;
  let context: ExtensionContext | undefined;

  async function refresh(): Promise<void> {
    if (runtime.isEnabled() && runtime.config().allowUnsandboxed) offerLeaving(core);
    const { kind } = await runtime.state();
    const ctx = family.mainContext();
    if (!ctx || !core.can.draw) return;
    const { theme } = ctx.ui;
    const labels = {
      off: undefined,
      running: theme.fg("dim", "sandbox"),
      unavailable: theme.fg("error", "no sandbox"),
    };
    ctx.ui.setStatus("sandbox", labels[kind]);
  }

  const start: StartStep = async (ctx) => {
    context = ctx;
    if (!runtime.isEnabled()) return;
    const started = refresh();
    if (core.can.reachUser || profile.kind !== "main" || !runtime.config().failIfUnavailable) return;
    await started;
    const state = await runtime.state();
    if (state.kind === "unavailable") host.frontend.quit(state.message, "other");
  };
  notices.standing("sandbox", async () => ((await runtime.state()).kind === "running" ? NOTICE : undefined));
  if (profile.kind === "main") {
    pi.on("session_shutdown", runtime.stop);
    pi.registerCommand("sandbox", {
      description: "Show the OS sandbox, or switch it: /sandbox [auto-allow] on|off",
      async handler(args) {
        const was = runtime.isEnabled();
        await runCommand(family, runtime, args);
        await refresh();
        if (was && !runtime.isEnabled()) notices.add("The user has switched the sandbox off.");
        else if (!was && (await runtime.state()).kind === "running") notices.add(NOTICE);
      },
    });
  }
  return { context: () => context, refresh, start };
}

/** Only now does bash get the parameter, so that it costs nothing while the sandbox is off. */
function offerLeaving({ tools }: Core): void {
  const bash = tools.get("bash");
  const properties = (bash?.parameters as TObject | undefined)?.properties;
  if (!bash || !properties || LEAVE in properties) return;
  const leave = Type.Optional(Type.Boolean({ description: "Only after the sandbox blocked it. Asks the user" }));
  tools.add<TSchema, unknown>({ ...bash, parameters: Type.Object({ ...properties, [LEAVE]: leave }) });
}
