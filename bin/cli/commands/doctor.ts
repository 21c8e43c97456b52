import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { openSettings } from "#core/config/settings";
import { errorMessage } from "#core/errors";
import type { Host } from "#core/host";
import { withoutWindow } from "#core/models";
import { projectAt } from "#core/project";
import { examine, formatReport } from "../../../extensions/doctor/report.ts";
import { CHECKS } from "../../../extensions/features.ts";
import { composeLive, type LiveTrial } from "../../../extensions/live.ts";
import { enabledPlugins } from "../../../extensions/plugins/doctor.ts";
import { bindSessions } from "../../frontends/bind.ts";
import { realStdout } from "../../frontends/script/stdio.ts";
import { EXIT, usageError, warn } from "../exit.ts";
import { readModelFlag } from "../model-flag.ts";
import { runPi } from "../pi.ts";
import { openState } from "../state.ts";
import type { Define } from "../subcommands.ts";

/** The doctor could not do its job, which says nothing about whether onecode is ready. */
const DOCTOR_FAILED = 2;
/** What people are shown beside a live trial. */
const LIVE_SECTIONS = ["Providers", "Models", "Live"];

interface Flags {
  readonly json?: boolean;
  readonly live?: boolean;
  readonly model?: string;
}

export const define: Define = (command, context) => {
  command
    .option("--json", "Print the report as JSON")
    .option("--live", "Also try the model with a few small, real requests")
    .option("--model <model>", "The model for --live")
    .action(async (flags: Flags) => {
      if (flags.model !== undefined && !flags.live) throw usageError("--model needs --live.");
      const stdout = realStdout();
      try {
        process.exitCode = await runDoctor(await openState(context.host()), flags, stdout.write);
      } catch (error) {
        warn(`the doctor failed: ${errorMessage(error)}`);
        process.exitCode = DOCTOR_FAILED;
      }
      // pi has started its watchers, and an extension may have started a timer.
      if (flags.live) await stdout.flush().then(() => process.exit());
    });
};

async function runDoctor(host: Host, { json, live, model }: Flags, write: (text: string) => void): Promise<number> {
  const trial = live ? await tryModel(host, model && withoutWindow(model)) : undefined;
  const project = projectAt(host.cwd);
  const settings = await openSettings(host, project);
  const plugins = enabledPlugins({ host, project, settings });
  const checks = [...CHECKS, ...(trial ? [() => trial.result] : [])];
  const { complete, ...report } = await examine(checks, { host, project, settings, plugins, model: trial?.model });
  const sections = report.sections.filter(({ title }) => !live || LIVE_SECTIONS.includes(title));
  write(json ? `${JSON.stringify(report, null, 2)}\n` : formatReport({ ...report, sections }));
  return !complete ? DOCTOR_FAILED : report.ready ? EXIT.done : EXIT.failed;
}

/** pi chooses the model and connects to it as for any session, with the user's extensions and none of the project's. */
async function tryModel(given: Host, model: string | undefined): ReturnType<LiveTrial> {
  const { host, modelArgs } = await readModelFlag({ ...given, options: { ...given.options, model } });
  const args = [
    ...modelArgs,
    "--print",
    "--no-session",
    "--no-approve",
    "--no-skills",
    "--no-context-files",
    "--no-mcp",
  ];
  let trial: LiveTrial | undefined;
  let found: Awaited<ReturnType<LiveTrial>> | undefined;
  const factory = (pi: ExtensionAPI): void => {
    trial = composeLive(host, pi);
  };
  await runPi(host, args, {
    extensions: [{ name: "onecode", hidden: true, factory }],
    async drive({ runtime }) {
      await bindSessions(runtime, host.frontend, { mode: "print" });
      if (process.stderr.isTTY) warn("Trying the model…");
      found = await trial?.().finally(() => runtime.dispose());
    },
  });
  if (!found) throw new Error("pi started no session.");
  return found;
}
