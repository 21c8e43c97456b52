import type { Core } from "#core/core";
import type { Check } from "#core/finding";
import { modelInUse } from "#core/models";
import type { Plugins } from "#core/plugin";
import { complete } from "#ui/complete";
import { showPages } from "#ui/pages";
import fix from "./fix.md";
import { formatReport } from "./report.ts";
import { examineSession, reportPage } from "./session.ts";

/** `/doctor report` shows the report, and `/doctor` hands it to the model, whose every call passes the gate. */
export function installDoctor(core: Core, checks: readonly Check[], plugins: Plugins): void {
  const { pi, host, family, notices, profile, can } = core;
  if (profile.kind !== "main") return;
  pi.registerCommand("doctor", {
    description: "Have the model repair the set-up, or only show it: /doctor report",
    getArgumentCompletions: (typed) => complete(["report"], typed),
    async handler(args, ctx) {
      const model = modelInUse(ctx);
      const report = await examineSession(family, checks, { plugins: plugins(), model });
      const request = args.trim();
      if (request === "report" || !model) return showPages(family, "Doctor", [reportPage(report)]);
      if (!request && report.findings.every(({ level }) => level === "info")) {
        return family.tell("The doctor found nothing to fix. /doctor report shows what it checked.");
      }
      // The report quotes files, so it must not pass for the user's own words.
      const manual = `${host.installation.root}/docs`;
      notices.add(`${fix.trim().replace("{{manual}}", () => manual)}\n\n${formatReport(report)}`);
      const { promise: settled, resolve } = Promise.withResolvers<void>();
      const stopListening = pi.on("agent_settled", () => resolve());
      pi.sendUserMessage(request || "Fix what the doctor found.", { deliverAs: "followUp" });
      // A script ends as soon as its command returns.
      if (!can.reachUser) await settled;
      stopListening();
    },
  });
}
