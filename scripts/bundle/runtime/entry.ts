import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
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

/**
 * Without optional dependencies there is none: the user's own `rg` serves, and the doctor reports a missing one. Node's
 * resolver would take several milliseconds to find it.
 */
function ripgrepDir(root: string): string | undefined {
  const find = (from: string, path: string): string | undefined =>
    createRequire(join(from, "package.json"))
      .resolve.paths("ripgrep")
      ?.map((dir) => join(dir, path))
      .find(existsSync);
  const wrapper = find(root, "@vscode/ripgrep");
  return wrapper && find(realpathSync.native(wrapper), `@vscode/ripgrep-${process.platform}-${process.arch}/bin`);
}
