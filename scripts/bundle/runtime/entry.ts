import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { registerLazyBedrockProvider } from "@earendil-works/pi-ai/lazy-bedrock-provider";
import { registerLazyOAuthFlows } from "@earendil-works/pi-ai/lazy-oauth";
import { setupCli } from "pi-internal/cli/setup.js";
import { setEmbeddedQuickJSWasmPath } from "pi-internal/config.js";
import type { Installation } from "#core/host";
import { run as runCli } from "../../../bin/cli/main.ts";

/** `env` is what commands get: the user's own environment, with the shipped ripgrep last on `PATH`. */
const commandLine: (installation: Installation, argv: string[], env: NodeJS.ProcessEnv) => Promise<void> = runCli;

/** The bundle's entry: what pi's own entry point does before `main()`, and then onecode's command line. */
export function run(installation: Installation, argv: string[]): Promise<void> {
  process.env.PATH = [process.env.PATH, ripgrepDir(installation.root)].filter(Boolean).join(delimiter);
  const env = { ...process.env };
  setupCli();
  registerLazyOAuthFlows();
  registerLazyBedrockProvider();
  setEmbeddedQuickJSWasmPath(join(installation.bundle, "quickjs.wasm"));
  process.env.AI_AGENT = "onecode";
  process.env.PI_SKIP_VERSION_CHECK = "1";
  return commandLine(installation, argv, env);
}

function ripgrepDir(root: string): string | undefined {
  try {
    const wrapper = createRequire(join(root, "package.json")).resolve("@vscode/ripgrep");
    return dirname(createRequire(wrapper).resolve(`@vscode/ripgrep-${process.platform}-${process.arch}/bin/rg`));
  } catch {
    // Installed without optional dependencies: the user's own `rg` serves, and the doctor reports a missing one.
    return undefined;
  }
}
