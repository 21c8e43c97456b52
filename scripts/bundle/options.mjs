import { join } from "node:path";
import { piDir, root } from "./packages.mjs";

/**
 * What every file of the bundle is built with.
 * @type {import("esbuild").BuildOptions}
 */
export const OPTIONS = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node22.19",
  format: "cjs",
  minify: true,
  logLevel: "silent",
  logOverride: { "empty-import-meta": "error", "import-is-undefined": "error" },
  // A release carries the licences in one file.
  legalComments: "none",
  loader: { ".md": "text" },
  // esbuild skips a tsconfig.json under node_modules; without one, a checkout and an installed copy build alike.
  tsconfigRaw: {},
  // A native `import()` throws inside a cached `vm.Script`.
  supported: { "dynamic-import": false },
  define: {
    PI_BUNDLED_NODE: "true",
    // The variable belongs to the user's own pi, whose name and state onecode would take on.
    "process.env.PI_PACKAGE_DIR": "undefined",
    "import.meta.url": "__fileUrl",
    "import.meta.dirname": "__dirname",
    "import.meta.filename": "__filename",
    "import.meta.resolve": "undefined",
  },
  banner: { js: '"use strict";var __fileUrl=require("node:url").pathToFileURL(__filename).href;' },
  // Where pi is bundled, it always takes its other loader.
  external: ["*/jiti-loader.js"],
  alias: {
    // Its default entry bundles without a warning and then fails to load.
    "jsonc-parser": "jsonc-parser/lib/esm/main.js",
    "pi-internal": join(piDir, "dist"),
  },
};
