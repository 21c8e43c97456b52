import { format } from "node:util";
import { type ExtensionAPI, type ExtensionContext, main } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "#core/errors";
import { type Host, isOneShot } from "#core/host";
import { plainText } from "#core/safe-text";
import { nameTaken } from "#core/tool";
import { compose } from "../../extensions/index.ts";
import { EXIT, warn } from "./exit.ts";

/** How pi words its complaints about a command line. It exits 1 after each, as it does after any failure. */
const PI_USAGE_ERROR =
  /^(Error: )?(Unknown (option|.*command)|Unexpected argument|Missing (value|\w+ source)|Usage: |Invalid (mode|TUI mode)|Session id must|@file arguments|--[\w-]+(:| (requires|needs a value|cannot be combined)))/im;

/** pi says this of every new `--session-id`, which is the flag's ordinary use. */
const NEW_SESSION_ID = /^Warning: No project session found with id/;

/** pi blames onecode, which loads last, when another extension has taken a tool's name. */
const TOOL_CONFLICT = /Failed to load extension "<inline:onecode>": Tool "(.+)" conflicts with (.+)/;

/** Points pi at onecode's folder. `host.env`, which commands get, is not affected. */
export function preparePi(host: Host): void {
  process.env.ONECODE_CODING_AGENT_DIR = host.paths.agent;
  process.env.PI_SKIP_VERSION_CHECK = "1";
  // A person pauses for longer than the short prompt cache lasts.
  if (host.options.mode === "tui") process.env.PI_CACHE_RETENTION ??= "long";
}

/**
 * Runs pi's `main()` with onecode loaded. pi reports its failures with `console.error` and then exits, so that is
 * where they are read: `onError` sees each message, and returns whether pi may still print it.
 */
export async function runPi(
  host: Host,
  args: readonly string[],
  onError: (message: string, isUsage: boolean) => boolean = () => true,
  installMore?: (pi: ExtensionAPI) => void,
): Promise<void> {
  let session: ExtensionContext | undefined;
  let started = false;
  let sawUsageError = false;

  const print = console.error;
  console.error = (...parts: unknown[]) => {
    const message = plainText(format(...parts)).replace(TOOL_CONFLICT, (_, tool, path) => nameTaken(tool, path));
    const isUsage = !started && PI_USAGE_ERROR.test(message);
    sawUsageError ||= isUsage;
    if (!NEW_SESSION_ID.test(message) && onError(message, isUsage)) print("%s", message);
  };
  process.on("exit", (code) => {
    if (sawUsageError && !started && code === EXIT.failed) process.exitCode = EXIT.usage;
  });
  process.on("unhandledRejection", (reason) => {
    const message = `Background work failed, and the session goes on: ${errorMessage(reason)}`;
    if (session && !isOneShot(host)) session.ui.notify(plainText(message), "warning");
    else warn(message);
  });

  const onecode = compose(host);
  const factory = (pi: ExtensionAPI): void | Promise<void> => {
    pi.on("session_start", (_event, ctx) => {
      [session, started] = [ctx, true];
    });
    pi.on("session_shutdown", () => {
      session = undefined;
    });
    installMore?.(pi);
    return onecode(pi);
  };
  preparePi(host);
  // Ours replace pi's tool_search and /mcp, which pi warns about at every start unless its own are gone.
  const replaced = ["tool-search", "mcp"].map((name) => ({ name, builtin: true, hidden: true, factory() {} }));
  await main([...args], { extensionFactories: [{ name: "onecode", factory, hidden: true }, ...replaced] });
}
