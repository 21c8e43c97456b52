// `npm run release -- [--binary] [folder]` packs a tarball that is already built, with `--binary` also a standalone
// executable, and prints their paths. It publishes nothing.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ensureBundle } from "../bin/launcher/bundle.cjs";
import manifest from "../package.json" with { type: "json" };
import { buildBinary } from "./binary/build.ts";
import { root } from "./bundle/packages.mjs";
import { thirdPartyNotices } from "./licences/notices.ts";

const SHIPPED = ["bin/onecode.cjs", "bin/launcher", "docs", "LICENSE", "README.md"];
const NOTICES = "THIRD-PARTY-NOTICES.txt";

/** Everything else is in the bundle; ripgrep's binary depends on the platform. */
function releaseManifest(): object {
  const { imports: _imports, scripts: _scripts, files: _files, devDependencies: _dev, ...kept } = manifest;
  const { "@vscode/ripgrep": ripgrep, "@earendil-works/pi-coding-agent": piVersion } = manifest.dependencies;
  return { ...kept, piVersion, dependencies: { "@vscode/ripgrep": ripgrep } };
}

const { values, positionals } = parseArgs({ options: { binary: { type: "boolean" } }, allowPositionals: true });
const destination = resolve(positionals[0] ?? join(root, "release"));
const work = mkdtempSync(join(tmpdir(), "onecode-release-"));
const stage = join(work, "package");
try {
  for (const path of SHIPPED) cpSync(join(root, path), join(stage, path), { recursive: true });
  const filter = (file: string): boolean => basename(file) !== "code-cache";
  cpSync(await ensureBundle(), join(stage, "bundle"), { recursive: true, filter });
  writeFileSync(join(stage, "package.json"), `${JSON.stringify(releaseManifest(), null, 2)}\n`);
  writeFileSync(join(stage, NOTICES), thirdPartyNotices("tarball"));
  mkdirSync(destination, { recursive: true });
  execFileSync("npm", ["pack", "--loglevel=error", "--pack-destination", destination], { cwd: stage });
  console.log(join(destination, `${manifest.name}-${manifest.version}.tgz`));
  if (values.binary) {
    const binary = join(destination, `${manifest.name}-${manifest.version}-${process.platform}-${process.arch}`);
    const notices = thirdPartyNotices("binary");
    for (const folder of [stage, destination]) writeFileSync(join(folder, NOTICES), notices);
    buildBinary(stage, work, binary);
    console.log(binary);
  }
} finally {
  rmSync(work, { recursive: true, force: true });
}
