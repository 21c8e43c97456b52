import { errorMessage } from "#core/errors";
import { createFamily } from "#core/family";
import { CHECKS } from "../../../extensions/checks.ts";
import { examine, formatReport } from "../../../extensions/doctor/report.ts";
import { EXIT } from "../exit.ts";
import type { Define } from "../subcommands.ts";

/** The doctor could not do its job, which says nothing about whether onecode is ready. */
const DOCTOR_FAILED = 2;

export const define: Define = (command, context) => {
  command.option("--json", "Print the report as JSON").action(async ({ json }: { json?: boolean }) => {
    try {
      const host = context.host();
      const family = createFamily(host);
      const { complete, ...report } = await examine(CHECKS, {
        host,
        project: family.project(),
        settings: family.settings,
      });
      process.stdout.write(json ? `${JSON.stringify(report, null, 2)}\n` : formatReport(report));
      process.exitCode = !complete ? DOCTOR_FAILED : report.ready ? EXIT.done : EXIT.failed;
    } catch (error) {
      process.stderr.write(`onecode: the doctor failed: ${errorMessage(error)}\n`);
      process.exitCode = DOCTOR_FAILED;
    }
  });
};
