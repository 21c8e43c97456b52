import { main, parseArgs } from "@earendil-works/pi-coding-agent";
import { createHost, type Installation } from "#core/host";
import { compose } from "../../extensions/index.ts";

/** The bundle's entry, which the launcher calls. */
export async function run(installation: Installation, argv: string[]): Promise<void> {
  const args = argv.filter((arg) => arg !== "--dangerously-skip-permissions");
  const parsed = parseArgs(args);
  const isPrint = parsed.print || !process.stdin.isTTY || !process.stdout.isTTY;
  const mode = parsed.mode === "rpc" || parsed.mode === "json" ? parsed.mode : isPrint ? "print" : "tui";
  const options = { mode, skipPermissions: args.length < argv.length } as const;
  const host = createHost({ installation, options, env: { ...process.env }, cwd: process.cwd() });
  process.env.ONECODE_CODING_AGENT_DIR = host.paths.agent;
  process.env.PI_SKIP_VERSION_CHECK = "1";
  await main(args, { extensionFactories: [{ name: "onecode", factory: compose(host), hidden: true }] });
}
