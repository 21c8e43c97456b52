import { plainLine } from "#core/safe-text";
import { loadPolicy } from "../../../extensions/permissions/load.ts";
import { explain, formatExplanation, readCall } from "../../../extensions/permissions/policy/explain.ts";
import { usageError } from "../exit.ts";
import type { Define } from "../subcommands.ts";

export const define: Define = (command, context) => {
  command
    .command("explain")
    .description("Print the verdict on each part of a call, with the rule and file that decided. Runs nothing")
    .argument("<call>", "Such as 'Bash(npm test && rm x)', 'Edit(src/a.ts)' or 'mcp__server__tool'")
    .option("--json", "Print the verdicts as JSON")
    .action(async (call: string, { json }: { json?: boolean }) => {
      const { policy, findings } = await loadPolicy(context.host());
      const request = readCall(call, policy);
      if (!request) {
        throw usageError(`"${plainLine(call)}" is not a tool call. Write it like 'Bash(npm test)' or 'Read(.env)'.`);
      }
      for (const { message, fix } of findings) process.stderr.write(`onecode: ${plainLine(`${message} ${fix}`)}\n`);
      const explanation = explain(request, policy);
      process.stdout.write(
        json ? `${JSON.stringify(explanation, null, 2)}\n` : formatExplanation(explanation, policy.home),
      );
    });
};
