import { randomUUID } from "node:crypto";
import { cpSync, existsSync, linkSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { build } from "esbuild";
import { publish } from "../../bin/launcher/places.cjs";
import { packageDir, piDir, root } from "./packages.mjs";

/** Large packages that keep no state shared with pi. Each is a side file, read when code that imports it first runs. */
const SIDE_PACKAGES =
  /^(@anthropic-ai\/(sdk|sandbox-runtime)|openai|@google\/genai|unpdf|defuddle\/node|linkedom|turndown|@silvia-odwyer\/photon-node|jiti\/static)$/;

/** @type {import("esbuild").BuildOptions} */
const COMMON = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node22.19",
  format: "cjs",
  minify: true,
  logLevel: "silent",
  legalComments: "none",
  loader: { ".md": "text" },
  tsconfigRaw: {},
  // A native `import()` throws inside a cached `vm.Script`.
  supported: { "dynamic-import": false },
  define: { PI_BUNDLED_NODE: "true", "import.meta.url": "__fileUrl" },
  banner: { js: '"use strict";var __fileUrl=require("node:url").pathToFileURL(__filename).href;' },
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js", "pi-internal": join(piDir, "dist") },
};

/**
 * @param {{ out: string, parts: string }} folders
 * @returns {Promise<void>}
 */
export async function buildBundle({ out, parts }) {
  /** @type {(name: string, make: (dir: string) => Promise<void>) => Promise<void>} */
  const addPart = async (name, make) => {
    const dir = join(parts, name);
    if (!existsSync(dir)) await publish(dir, make);
    for (const entry of readdirSync(dir, { recursive: true, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const file = join(entry.parentPath, entry.name);
      const target = join(out, relative(dir, file));
      mkdirSync(dirname(target), { recursive: true });
      linkSync(file, target);
    }
  };
  /** @type {Map<string, string>} */
  const sides = new Map();
  /** @type {(id: string) => string} */
  const sideName = (id) => id.replace("@", "").replaceAll("/", "-");
  const workers = readdirSync(join(root, "extensions"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".worker.ts"))
    .map((file) => ({ in: join(root, "extensions", file), out: basename(file, ".ts") }));
  await build({
    ...COMMON,
    entryPoints: [{ in: join(import.meta.dirname, "entry.mjs"), out: "main" }, ...workers],
    outdir: out,
    outExtension: { ".js": ".cjs" },
    plugins: [
      {
        name: "side-files",
        setup(bundler) {
          bundler.onResolve({ filter: SIDE_PACKAGES }, ({ path, resolveDir }) => {
            sides.set(path, resolveDir);
            return { path: `./${sideName(path)}.cjs`, external: true };
          });
        },
      },
    ],
  });
  await Promise.all(
    [...sides].map(([id, resolveDir]) =>
      addPart(sideName(id), async (dir) => {
        const stdin = { contents: `module.exports=require(${JSON.stringify(id)})`, resolveDir };
        await build({ ...COMMON, stdin, conditions: ["import"], outfile: join(dir, `${sideName(id)}.cjs`) });
      }),
    ),
  );
  await addPart("assets", async (dir) => {
    for (const asset of ["dist/modes/interactive/theme", "dist/modes/interactive/assets", "dist/core/export-html"]) {
      cpSync(join(piDir, asset), join(dir, asset), { recursive: true });
    }
    cpSync(join(piDir, "dist/bundle/chunks/codemode-worker.js"), join(dir, "codemode-worker.js"));
    cpSync(join(packageDir("quickjs-wasi", piDir), "quickjs.wasm"), join(dir, "quickjs.wasm"));
  });
  const { version } = JSON.parse(readFileSync(join(piDir, "package.json"), "utf8"));
  const piConfig = { name: "onecode", configDir: ".onecode" };
  const manifest = { name: "onecode", version, type: "module", piConfig, buildId: randomUUID().slice(0, 8) };
  writeFileSync(join(out, "package.json"), JSON.stringify(manifest));
}
