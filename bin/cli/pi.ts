import type { ImageContent } from "@earendil-works/pi-ai";
import {
  type AgentSessionRuntime,
  type AgentSessionRuntimeDiagnostic as Diagnostic,
  type ExtensionAPI,
  type InlineExtension,
  type MainOptions,
  main,
  type parseArgs,
  type SessionManager,
} from "@earendil-works/pi-coding-agent";
import { errorMessage } from "#core/errors";
import type { Host } from "#core/host";
import { plainText } from "#core/safe-text";
import { compose } from "../../extensions/index.ts";
import { openAlone, type Select } from "../../extensions/sessions/open.ts";
import { hidePiHeader } from "../frontends/terminal.ts";
import { EXIT, usageError } from "./exit.ts";

/** What pi has made of the command line by the time that one of its own modes would run. */
export interface Prepared {
  readonly runtime: AgentSessionRuntime;
  /** The prompts of the command line, the first with its attachments. */
  readonly prompts: readonly { readonly text: string; readonly images?: ImageContent[] }[];
}

interface PiOptions {
  /** Runs the session in place of pi's own mode. */
  drive?(prepared: Prepared): Promise<void>;
  /** A first prompt, to stand before the attachments. */
  readonly pipedText?: string;
  installMore?(pi: ExtensionAPI): void;
  /** Loaded in place of onecode. */
  readonly extensions?: InlineExtension[];
}

interface Handover {
  readonly runtime: AgentSessionRuntime;
  readonly diagnostics: Diagnostic[];
  readonly parsed: ReturnType<typeof parseArgs>;
  readonly initialMessage?: string;
  readonly initialImages?: ImageContent[];
}

/** What the bundle's `handover` patch adds to pi's `main()`. */
interface PatchedOptions extends MainOptions, Pick<PiOptions, "pipedText"> {
  /** Called once pi has accepted the command line. `open` gives the session that it names. */
  openSession(open: () => Promise<SessionManager>, select: Select): Promise<SessionManager>;
  /** True if the session has been run. */
  takeOver(handover: Handover): Promise<boolean>;
}

/** Points pi at onecode's folder. `host.env`, which commands get, is not affected. */
export function preparePi(host: Host): void {
  process.env.ONECODE_CODING_AGENT_DIR = host.paths.agent;
  process.env.PI_SKIP_VERSION_CHECK = "1";
  // A person pauses for longer than the short prompt cache lasts.
  if (host.frontend.can.draw) process.env.PI_CACHE_RETENTION ??= "long";
}

/** onecode as pi loads it. */
export function extensionsFor(host: Host, installMore?: (pi: ExtensionAPI) => void): InlineExtension[] {
  const onecode = compose(host);
  const factory = (pi: ExtensionAPI): void | Promise<void> => {
    installMore?.(pi);
    return onecode(pi);
  };
  // Ours replace pi's tool_search and /mcp, which pi warns about at every start unless its own are gone.
  const replaced = ["tool-search", "mcp"].map((name) => ({ name, builtin: true, hidden: true, factory() {} }));
  return [{ name: "onecode", factory, hidden: true }, ...replaced];
}

/** Has pi's `main()` set up a session with onecode loaded, and runs it. Throws if it cannot start. */
export async function runPi(host: Host, args: readonly string[], options: PiOptions = {}): Promise<void> {
  const { drive, pipedText, installMore } = options;
  // pi exits 1 after any failure, a wrong command line too.
  const exitAsUsage = (code: number): void => {
    if (code === EXIT.failed) process.exitCode = EXIT.usage;
  };
  process.prependListener("exit", exitAsUsage);
  process.on("unhandledRejection", (reason) => {
    host.frontend.tell(
      plainText(`Background work failed, and the session goes on: ${errorMessage(reason)}`),
      "warning",
    );
  });
  preparePi(host);
  const patched: PatchedOptions = {
    extensionFactories: options.extensions ?? extensionsFor(host, installMore),
    pipedText,
    async openSession(open, select) {
      process.off("exit", exitAsUsage);
      return (await openAlone(host, await open(), select)) ?? process.exit(EXIT.done);
    },
    async takeOver(handover) {
      const { runtime, diagnostics, parsed, initialMessage, initialImages: images } = handover;
      for (const diagnostic of diagnostics) diagnostic.message = plainText(diagnostic.message);
      assertStarted(handover);
      if (host.frontend.can.draw) hidePiHeader(host, runtime);
      if (!drive) return false;
      for (const { message } of diagnostics) host.frontend.tell(message, "warning");
      const first = initialMessage ? [{ text: initialMessage, images }] : [];
      await drive({ runtime, prompts: [...first, ...parsed.messages.map((text) => ({ text }))] });
      return true;
    },
  };
  await main([...args], patched);
}

function assertStarted({ runtime, parsed }: Handover): void {
  const errors = runtime.diagnostics.filter(({ type }) => type === "error").map(({ message }) => message);
  if (errors.length === 0) return;
  const { extensions, errors: unloaded } = runtime.services.resourceLoader.getExtensions();
  const hint = unloaded.length > 0 ? ['To start without extensions, run "onecode -ne".'] : [];
  const isUnknown = [...parsed.unknownFlags.keys()].some((flag) => !extensions.some(({ flags }) => flags.has(flag)));
  const lacksModel = parsed.apiKey !== undefined && !parsed.model && !parsed.models;
  const message = [...errors, ...hint].join("\n");
  throw isUnknown || lacksModel ? usageError(message) : new Error(message);
}
