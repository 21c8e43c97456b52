// The bundle's first module: what pi's own entry point does before `main()`, and then onecode's command line.
import { join } from "node:path";
import { registerLazyBedrockProvider } from "@earendil-works/pi-ai/lazy-bedrock-provider";
import { registerLazyOAuthFlows } from "@earendil-works/pi-ai/lazy-oauth";
import { setupCli } from "pi-internal/cli/setup.js";
import { setEmbeddedQuickJSWasmPath } from "pi-internal/config.js";
import { run as runCli } from "../../bin/cli/main.ts";

/** @type {typeof runCli} */
export function run(installation, argv) {
  setupCli();
  registerLazyOAuthFlows();
  registerLazyBedrockProvider();
  setEmbeddedQuickJSWasmPath(join(installation.bundle, "quickjs.wasm"));
  return runCli(installation, argv);
}
