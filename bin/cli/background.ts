import type { Host } from "#core/host";
import { flagsToStart, startDetached } from "../frontends/detached/start.ts";
import { withPipedText } from "../frontends/script/stdio.ts";
import type { Arguments } from "./arguments.ts";
import { usageError } from "./exit.ts";
import { jsonLine } from "./json-line.ts";

const NOT_WITH_BG =
  `--no-session --json-schema --on-question --input-format --mode --fail-on-denial --permission-prompt-tool
  --permission-prompts --export --list-models`.split(/\s+/);

/** `--bg`: starts the session in a process of its own, and prints its id. */
export async function startInBackground(host: Host, args: Arguments): Promise<void> {
  const { flags = [], outputFormat = "text" } = args;
  const clash = NOT_WITH_BG.find((name) => flags.some((word) => word.split("=", 1)[0] === name));
  if (clash)
    throw usageError(`${clash} does not go with --bg, whose session is saved and asks in the inbox. Remove one.`);
  const input = await withPipedText(args.operands ?? [], args);
  const { sessionId, warnings } = await startDetached(host, { cwd: host.cwd, flags: flagsToStart(flags), ...input });
  process.stderr.write(warnings);
  process.stdout.write(outputFormat === "text" ? `${sessionId}\n` : jsonLine({ session_id: sessionId }));
  if (outputFormat === "text" && process.stderr.isTTY) {
    process.stderr.write(
      'It runs in the background. See "onecode inbox", "onecode sessions" and "onecode attach <id>".\n',
    );
  }
}
