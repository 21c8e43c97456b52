import { cpSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { catalogJson } from "./catalog.mjs";
import { oneFile } from "./options.mjs";
import { packageDir, piDir, root } from "./packages.mjs";

/**
 * Puts the files that pi and other packages open at run time where they look for them, given that their code is in `out`.
 * @param {string} out
 * @returns {Promise<void>}
 */
export async function writeAssets(out) {
  /** @type {(from: string, path: string, options?: { only?: RegExp, to?: string }) => void} */
  const copy = (from, path, { only = /./, to = path } = {}) =>
    cpSync(join(from, path), join(out, to), {
      recursive: true,
      filter: (file) => only.test(file) || statSync(file).isDirectory(),
    });
  const sandbox = packageDir("@anthropic-ai/sandbox-runtime");

  copy(root, "extensions/status/themes", { to: "themes" });
  copy(piDir, "dist/modes/interactive/theme", { only: /\.json$/ });
  copy(piDir, "dist/modes/interactive/assets");
  copy(piDir, "dist/core/export-html", { only: /(template\.\w+|\.min\.js)$/ });
  // pi's error messages point into its manual.
  copy(piDir, "docs", { only: /\.md$/ });
  copy(packageDir("quickjs-wasi", piDir), "quickjs.wasm");
  copy(packageDir("@silvia-odwyer/photon-node", piDir), "photon_rs_bg.wasm");
  copy(packageDir("@earendil-works/pi-tui", piDir), "native", { only: /(darwin|linux)-[\w-]+\.node$/ });
  copy(sandbox, "vendor/seccomp", { only: /apply-seccomp$/ });
  copy(sandbox, "vendor/java-proxy-agent", { only: /\.jar$/ });

  writeFileSync(join(out, "catalog.json"), catalogJson());

  const resize = await oneFile({ input: join(piDir, "dist/utils/image-resize-worker.js") });
  writeFileSync(join(out, "image-resize-worker.js"), resize);
  // pi runs this text as a module, from a `data:` URL, and workflows run the file as CommonJS. So it imports nothing.
  const codemode = await oneFile({ input: join(piDir, "dist/bundle/chunks/codemode-worker.js") });
  writeFileSync(join(out, "codemode-worker.js"), `"use strict";var require=process.getBuiltinModule;${codemode}`);
}
