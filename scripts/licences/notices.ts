import { existsSync, globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import lock from "../../package-lock.json" with { type: "json" };
import { BUN_VERSION } from "../binary/build.ts";
import { root } from "../bundle/packages.mjs";

const RULE = `\n\n${"-".repeat(80)}\n\n`;
const LICENCE_FILE = /^(?:licen[cs]e|notice|copying)(?:[-.]\w+)?$|-licen[cs]e$/i;

/** The licences whose text is in this folder, for whatever comes without its own. */
const STANDARD = ["MIT", "Apache-2.0", "LGPL-2.1"];

/** What packages hold already compiled, and their own licence files do not mention. */
const EMBEDDED = `Compiled into the packages above:

- PDF.js, in unpdf: copyright Mozilla Foundation (Apache-2.0).
- Babel and Acorn, in jiti: copyright Sebastian McKenzie and other contributors, and Acorn's contributors (MIT).
- QuickJS-NG, in quickjs-wasi: copyright Fabrice Bellard, Charlie Gordon and other contributors (MIT).
- The GNU C Library, in the apply-seccomp programs of @anthropic-ai/sandbox-runtime: copyright Free Software
  Foundation (LGPL-2.1).`;

const RUNTIME = `Only in the standalone executable:

- ripgrep: copyright Andrew Gallant (MIT). It links PCRE2: copyright University of Cambridge (BSD-3-Clause).
- Bun ${BUN_VERSION} (MIT). It statically links JavaScriptCore and WebKit (LGPL-2), TinyCC (LGPL-2.1) and libraries under
  permissive licences. LICENSE.md in https://github.com/oven-sh/bun lists each, and says how to relink Bun with a
  changed JavaScriptCore. onecode's source and "npm run release -- --binary" make the executable again.`;

/** The licence of everything that a release may hold code from: all that onecode depends on, bundled or not. */
export function thirdPartyNotices(form: "tarball" | "binary"): string {
  const packages: Record<string, { version: string; dev?: boolean }> = lock.packages;
  const places = Object.entries(packages).flatMap(([place, { dev }]) => (place && !dev ? [join(root, place)] : []));
  return [
    ...places.filter(existsSync).map(packageNotice),
    EMBEDDED,
    ...(form === "binary" ? [RUNTIME] : []),
    ...STANDARD.map((name) => `The ${name} licence\n\n${read(import.meta.dirname, `${name}.txt`)}`),
  ].join(RULE);
}

/** Licence files in subfolders count too: they cover what the package has copied from others. */
function packageNotice(folder: string): string {
  const { name, version, license = "see below", author } = JSON.parse(read(folder, "package.json"));
  const files = globSync("**", { cwd: folder, exclude: ["node_modules/**"] })
    .filter((file) => LICENCE_FILE.test(basename(file)))
    .sort();
  const texts = new Set(files.map((file) => read(folder, file)));
  const heading = `${name} ${version} (${license})`;
  if (files.some((file) => !file.includes("/"))) return [heading, ...texts].join("\n\n");
  if (!STANDARD.includes(license)) throw new Error(`${name} has no licence file: add ${license} to scripts/licences.`);
  const holder = author?.name ?? author ?? `the authors of ${name}`;
  return [heading, `Copyright ${holder}. The text of the licence is at the end.`, ...texts].join("\n\n");
}

function read(folder: string, file: string): string {
  return readFileSync(join(folder, file), "utf8").trim();
}
