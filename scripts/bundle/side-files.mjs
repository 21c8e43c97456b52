import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { oneFile } from "./options.mjs";
import { SIDE_SUBSTITUTIONS } from "./patches/speed.mjs";
import { substitute } from "./substitute.mjs";

/**
 * Large packages that share no state with the rest. Each is a file of its own, read when it is first used, so that
 * the main file is quick to read.
 */
const SIDE_PACKAGES = [
  "@agentclientprotocol/sdk",
  "@anthropic-ai/sandbox-runtime",
  "@anthropic-ai/sdk",
  "@aws-sdk/client-bedrock-runtime",
  "@aws-sdk/credential-provider-node",
  "@google/genai",
  "@silvia-odwyer/photon-node",
  "@smithy/node-http-handler",
  "chardet",
  "defuddle/node",
  "google-auth-library",
  "highlight.js/lib/index.js",
  "iconv-lite",
  "jiti/static",
  "linkedom",
  "lovely-mermaid",
  "openai",
  "semver",
  "turndown",
  "unpdf",
  "vscode-jsonrpc/node",
  "yaml",
];

/** jiti needs a native `import()`, and the launcher leaves files in subfolders to Node's own loader. */
const JITI = "jiti/static";

/** @type {(specifier: string) => string} */
export const sideName = (specifier) => specifier.replace("@", "").replace(/\W/g, "-");

/** @type {(specifier: string) => string} */
const sideFile = (specifier) => (specifier === JITI ? "jiti/index.cjs" : `${sideName(specifier)}.cjs`);

/** Marks a module that exists only in the build. */
const VIRTUAL = "\0";
const STAND_IN = `${VIRTUAL}side/`;
const CATALOG = "./catalog.json";

/**
 * Leaves side packages and pi's model catalog out of a build.
 * @param {Map<string, string>} used Filled with each side package that was imported, and a file that imports it.
 * @returns {import("rolldown").Plugin}
 */
export function leaveOut(used) {
  return {
    name: "side-files",
    resolveId: {
      filter: { id: [new RegExp(`^(${SIDE_PACKAGES.join("|")})$`), /^\.\/.*\.(cjs|json)$/] },
      handler(id, importer = "") {
        if (id === CATALOG || importer.startsWith(STAND_IN)) return { id: `side:${id}`, external: true };
        if (!SIDE_PACKAGES.includes(id)) return undefined;
        used.set(id, importer);
        return `${STAND_IN}${id}/`;
      },
    },
    load: {
      filter: { id: /^\0side\// },
      // Imported directly, a side file would count as CommonJS and lose its default export.
      handler(id) {
        const file = `./${sideFile(id.slice(STAND_IN.length, -1))}`;
        return `export * from "${file}"; export { default } from "${file}";`;
      },
    },
  };
}

/**
 * @param {string} specifier
 * @param {string} importer
 * @param {string} out
 * @returns {Promise<void>}
 */
export async function buildSideFile(specifier, importer, out) {
  /** @type {import("rolldown").Plugin} */
  const entry = {
    name: "entry",
    resolveId: {
      filter: { id: /^\0entry$/ },
      handler: (id) => id,
    },
    load: {
      filter: { id: /^\0entry$/ },
      // Takes the entry that an `import` of the package would.
      async handler() {
        const found = await this.resolve(specifier, importer);
        return `module.exports = require(${JSON.stringify(found?.id)});`;
      },
    },
  };
  const code = await oneFile(
    { input: `${VIRTUAL}entry`, plugins: [entry, substitute(SIDE_SUBSTITUTIONS[specifier] ?? [])], onLog() {} },
    { dynamicImportInCjs: specifier === JITI },
  );
  const file = join(out, sideFile(specifier));
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, code);
}
