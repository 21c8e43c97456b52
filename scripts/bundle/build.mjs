// The build is JavaScript because it also runs in an installed package, and Node strips no types under node_modules.
import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, linkSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { publish } from "../../bin/launcher/places.cjs";
import { writeAssets } from "./assets.mjs";
import { useCatalog } from "./catalog.mjs";
import { linkLazily, RUN_AT_START } from "./link.mjs";
import { generate, oneFile } from "./options.mjs";
import { piDir, root } from "./packages.mjs";
import { PATCHES } from "./patches/index.mjs";
import { buildSideFile, leaveOut, sideName } from "./side-files.mjs";
import { substitute } from "./substitute.mjs";
import { trimUndici } from "./undici.mjs";

/**
 * Builds `main.cjs`, a `<name>.worker.cjs` for each `<name>.worker.ts`, the side files and the assets.
 * @param {{ out: string, parts: string }} folders `parts` keeps what depends only on dependencies, for the next build.
 * @returns {Promise<void>}
 */
export async function buildBundle({ out, parts }) {
  /** @type {(name: string, make: (dir: string) => Promise<void>) => Promise<void>} */
  const addPart = async (name, make) => {
    const dir = join(parts, name);
    if (!existsSync(dir)) await publish(dir, make);
    linkTree(dir, out);
  };
  /** @type {Map<string, string>} */
  const sides = new Map();
  /** @type {(file: string) => Promise<void>} */
  const addWorker = async (file) =>
    writeFileSync(
      join(out, `${basename(file, ".ts")}.cjs`),
      await oneFile({ input: file, plugins: [leaveOut(sides)] }),
    );
  const [main] = await Promise.all([
    modulesOfMain(sides).then(linkLazily),
    addPart("assets", writeAssets),
    ...workers().map(addWorker),
  ]);
  await Promise.all([...sides].map(([id, from]) => addPart(sideName(id), (dir) => buildSideFile(id, from, dir))));
  writeFileSync(join(out, "main.cjs"), main);
  writeManifest(out);
}

/**
 * Each module of the main file as CommonJS, importing a name straight from the module that defines it.
 * @param {Map<string, string>} sides See `leaveOut`.
 * @returns {Promise<import("rolldown").OutputChunk[]>}
 */
export function modulesOfMain(sides) {
  return generate(
    {
      input: join(import.meta.dirname, "runtime/entry.ts"),
      treeshake: {
        // A schema that nothing uses is not built.
        manualPureFunctions: ["Type"],
        moduleSideEffects: [
          { test: RUN_AT_START, sideEffects: true },
          { test: /./, sideEffects: false },
        ],
      },
      plugins: [leaveOut(sides), useCatalog(), trimUndici(), substitute(PATCHES.flatMap(({ swaps }) => swaps))],
    },
    { preserveModules: true, exports: "named", strict: false },
  );
}

/** @returns {string[]} */
function workers() {
  return readdirSync(join(root, "extensions"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".worker.ts"))
    .map((file) => join(root, "extensions", file));
}

/**
 * pi takes its name and its folders from the nearest package.json, and picks a model catalog by the version there.
 * @param {string} out
 * @returns {void}
 */
function writeManifest(out) {
  const { version } = JSON.parse(readFileSync(join(piDir, "package.json"), "utf8"));
  const piConfig = { name: "onecode", configDir: ".onecode" };
  const manifest = { name: "onecode", version, piConfig, buildId: randomUUID().slice(0, 8) };
  writeFileSync(join(out, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}

/**
 * @param {string} from
 * @param {string} to
 * @returns {void}
 */
function linkTree(from, to) {
  for (const entry of readdirSync(from, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const file = join(entry.parentPath, entry.name);
    const target = join(to, relative(from, file));
    mkdirSync(dirname(target), { recursive: true });
    try {
      linkSync(file, target);
    } catch {
      // Some file systems have no hard links.
      copyFileSync(file, target);
    }
  }
}
