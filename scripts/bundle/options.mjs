import { join } from "node:path";
import { rolldown } from "rolldown";
import { piDir, root } from "./packages.mjs";

/**
 * @typedef {import("rolldown").InputOptions} InputOptions
 * @typedef {import("rolldown").OutputOptions} OutputOptions
 */

/** These would fail only when the code runs. */
const FATAL = ["EMPTY_IMPORT_META", "IMPORT_IS_UNDEFINED", "UNRESOLVED_IMPORT"];

/** @type {InputOptions} */
const INPUT = {
  cwd: root,
  platform: "node",
  // Without a tsconfig.json, a checkout and an installed copy build alike.
  tsconfig: false,
  moduleTypes: { ".md": "text" },
  transform: {
    target: "node22.19",
    define: {
      PI_BUNDLED_NODE: "true",
      // The variable belongs to the user's own pi, whose name and state onecode would take on.
      "process.env.PI_PACKAGE_DIR": "undefined",
      "import.meta.resolve": "undefined",
    },
  },
  // Where pi is bundled, it always takes its other loader.
  external: [/\/jiti-loader\.js$/],
  resolve: {
    alias: {
      // Its default entry bundles without a warning and then fails to load.
      "jsonc-parser": "jsonc-parser/lib/esm/main.js",
      "pi-internal": join(piDir, "dist"),
    },
  },
  onLog(_level, log, report) {
    if (FATAL.includes(log.code ?? "")) report("error", log);
  },
};

/** @type {OutputOptions} */
const OUTPUT = {
  format: "cjs",
  strict: true,
  // A release carries the licences in one file.
  comments: false,
  // A native `import()` throws inside a cached `vm.Script`.
  dynamicImportInCjs: false,
  // The mark keeps the bundler from resolving a file that lies beside the bundle. See `leaveOut`.
  paths: (id) => id.replace(/^side:/, ""),
};

/**
 * Bundles with the options that every file of the bundle shares.
 * @param {InputOptions} input
 * @param {OutputOptions} output
 * @returns {Promise<import("rolldown").OutputChunk[]>} The entry comes first.
 */
export async function generate(input, output) {
  const bundler = await rolldown({ ...INPUT, ...input });
  try {
    return (await bundler.generate({ ...OUTPUT, ...output })).output.filter((file) => file.type === "chunk");
  } finally {
    await bundler.close();
  }
}

/**
 * @param {InputOptions} input
 * @param {OutputOptions} [output]
 * @returns {Promise<string>} The minified text of one file that holds all its modules.
 */
export async function oneFile(input, output = {}) {
  const [file] = await generate(input, { codeSplitting: false, minify: true, ...output });
  return file?.code ?? "";
}
