import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import manifest from "../../package.json" with { type: "json" };
import { packageDir } from "../bundle/packages.mjs";
import type { PackedFile } from "./start.cjs";

export const BUN_VERSION = "1.5.0";
const BUN_PACKAGE = `@oven/bun-${process.platform}-${process.arch === "arm64" ? "aarch64" : process.arch}`;

/** What most runs load. Bytecode needs no parsing; the other side files are read from disk as source. */
const COMPILED = ["main.cjs", "anthropic-ai-sdk.cjs", "openai.cjs", "google-genai.cjs"];

const FLAGS = [
  "--compile",
  "--bytecode",
  "--minify-whitespace",
  "--compile-jit-policy=16",
  // Without these two, starting onecode in a project would run that project's preload script and take its variables.
  "--no-compile-autoload-bunfig",
  "--no-compile-autoload-dotenv",
  // For the packages that a user's own extensions import, and for finding ripgrep.
  "--compile-autoload-package-json",
];

/**
 * Builds a standalone executable for this platform.
 * @param release The folder of a staged release, to which ripgrep is added.
 * @param work An empty folder.
 */
export function buildBinary(release: string, work: string, outfile: string): void {
  const wrapper = "@vscode/ripgrep";
  for (const name of [wrapper, `${wrapper}-${process.platform}-${process.arch}`]) {
    cpSync(packageDir(name, packageDir(wrapper)), join(release, "node_modules", name), { recursive: true });
  }
  const packed = JSON.stringify(pack(release));
  writeFileSync(join(work, "files.gz"), gzipSync(packed));
  writeFileSync(join(work, "entry.js"), entrySource(join(release, "bundle"), hash("sha1", packed).slice(0, 12)));
  execFileSync(fetchBun(work), ["build", ...FLAGS, "entry.js", "--outfile", outfile], {
    cwd: work,
    stdio: ["ignore", "ignore", "inherit"],
  });
}

function pack(release: string): PackedFile[] {
  const inExecutable = COMPILED.map((name) => join(release, "bundle", name));
  return readdirSync(release, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => !inExecutable.includes(file))
    .map((file) => ({
      path: relative(release, file),
      mode: statSync(file).mode,
      base64: readFileSync(file, "base64"),
    }));
}

/** Each file keeps its own `require` and `__filename`, so it finds its neighbours as it does on Node. */
function entrySource(bundle: string, id: string): string {
  const facts = { id, version: manifest.version, piVersion: manifest.dependencies["@earendil-works/pi-coding-agent"] };
  const compiled = COMPILED.map(
    (name) =>
      `"./${name}"(exports, require, module, __filename, __dirname) {${readFileSync(join(bundle, name), "utf8")}\n}`,
  );
  return `import archive from "./files.gz" with { type: "file" };
    import { start } from ${JSON.stringify(join(import.meta.dirname, "start.cjs"))};
    start({ ...${JSON.stringify(facts)}, archive, compiled: { ${compiled.join()} } });`;
}

function fetchBun(work: string): string {
  const prefix = join(work, "bun");
  mkdirSync(prefix);
  const quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", ["install", "--prefix", prefix, ...quiet, `${BUN_PACKAGE}@${BUN_VERSION}`], { cwd: prefix });
  const bun = join(prefix, "node_modules", BUN_PACKAGE, "bin/bun");
  if (!existsSync(bun)) throw new Error(`${BUN_PACKAGE} ${BUN_VERSION} holds no bin/bun.`);
  return bun;
}
