import { type Dirent, existsSync, opendirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { readJsonFile, valueAt } from "#core/config/json-file";
import { attempt } from "#core/errors";
import { plainLine } from "#core/safe-text";
import { together } from "#core/together";

const MAX_LISTING_LENGTH = 500;
/** A folder can hold any number of files, and the first request waits for this. */
const MAX_ENTRIES = 500;
const MAX_MANIFEST_BYTES = 256 * 1024;

/** Each manager with the file that shows it. Of one language's, the first that is there counts. */
const NODE = {
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "package-lock.json": "npm",
};
const PYTHON = {
  "uv.lock": "uv",
  "poetry.lock": "poetry",
  "pdm.lock": "pdm",
  Pipfile: "pipenv",
  "requirements.txt": "pip",
};
const PYTEST_SETTINGS = ["pyproject.toml", "setup.cfg", "tox.ini"];

interface Toolchain {
  readonly manager?: string;
  readonly test?: string;
}

/** Where one file settles both. */
const SIMPLE: Readonly<Record<string, Toolchain>> = {
  "Cargo.toml": { manager: "cargo", test: "cargo test" },
  "go.mod": { manager: "go", test: "go test ./..." },
  "mix.exs": { manager: "mix", test: "mix test" },
  "Package.swift": { manager: "swift", test: "swift test" },
  gradlew: { manager: "gradle", test: "./gradlew test" },
  "composer.json": { manager: "composer" },
};

interface Folder {
  has(name: string): boolean;
  /** Empty for a file that is missing, hidden or no manifest. */
  text(name: string): string;
  json(name: string): object;
}

/** What the top of a project holds, and the package manager and test command where its files show them. */
export function describeProject(root: string, isHidden: (path: string) => boolean): string | undefined {
  const entries = entriesOf(root);
  const names = new Set(entries.map(({ name }) => name));
  const exists = (name: string): boolean =>
    names.has(name) || (entries.length === MAX_ENTRIES && existsSync(join(root, name)));
  const has = (name: string): boolean => exists(name) && !isHidden(join(root, name));
  const listing = list(entries, has);
  if (!listing) return undefined;
  const toolchains = toolchainsOf(openFolder(root, has));
  const line = (title: string, key: keyof Toolchain): string | false => {
    const found = toolchains.flatMap((toolchain) => toolchain[key] ?? []);
    return found.length > 0 && `${title}: ${found.join(", ")}`;
  };
  const lines = [`Top level of ${root}: ${listing}`, line("Package manager", "manager"), line("Test command", "test")];
  return lines.filter(Boolean).join("\n");
}

const entriesOf = together((root: string): readonly Dirent[] => {
  try {
    const folder = opendirSync(root);
    const entries: Dirent[] = [];
    for (let entry = folder.readSync(); entry && entries.length < MAX_ENTRIES; entry = folder.readSync())
      entries.push(entry);
    folder.closeSync();
    return entries;
  } catch {
    return []; // The model gets the error if it looks there itself.
  }
});

/** Folders first, and dot files last, so that a long list loses the least. */
function list(entries: readonly Dirent[], isShown: (name: string) => boolean): string {
  const rank = (entry: Dirent): number => (entry.name.startsWith(".") ? 2 : entry.isDirectory() ? 0 : 1);
  const sorted = entries
    .filter(({ name }) => name !== ".git")
    .sort((a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1));
  const shown: string[] = [];
  let room = MAX_LISTING_LENGTH;
  for (const entry of sorted) {
    if (!isShown(entry.name)) continue;
    const name = plainLine(entry.name) + (entry.isDirectory() ? "/" : "");
    room -= Buffer.byteLength(name) + 2;
    if (room < 0) return `${shown.join(", ")}, and more`;
    shown.push(name);
  }
  return shown.join(", ");
}

function openFolder(root: string, has: Folder["has"]): Folder {
  /** A pipe or a huge file would hold up the request. */
  function isManifest(name: string): boolean {
    const stats = has(name) ? statSync(join(root, name)) : undefined;
    return stats?.isFile() === true && stats.size <= MAX_MANIFEST_BYTES;
  }
  function read<T>(name: string, how: (file: string) => T): T | undefined {
    // A file that cannot be read shows nothing.
    return attempt(() => (isManifest(name) ? how(join(root, name)) : undefined));
  }
  return {
    has,
    text: (name) => read(name, (file) => readFileSync(file, "utf8")) ?? "",
    json(name) {
      const found = read(name, readJsonFile);
      return found?.status === "ok" ? found.value : {};
    },
  };
}

/** Every command is one of ours, so no text of the project's is passed off as onecode's advice. */
function toolchainsOf(folder: Folder): Toolchain[] {
  const { has, text } = folder;
  return [
    has("package.json") && nodeToolchain(folder),
    pythonToolchain(folder),
    ...Object.entries(SIMPLE).map(([file, toolchain]) => has(file) && toolchain),
    has("pom.xml") && { manager: "maven", test: `${has("mvnw") ? "./mvnw" : "mvn"} test` },
    has("Gemfile") && { manager: "bundler", ...(has(".rspec") && { test: "bundle exec rspec" }) },
    /^test\s*:(?!=)/m.test(text("Makefile")) && { test: "make test" },
  ].filter((toolchain) => toolchain !== false);
}

function managerIn({ has }: Folder, managers: Readonly<Record<string, string>>): string | undefined {
  return Object.entries(managers).find(([file]) => has(file))?.[1];
}

function nodeToolchain(folder: Folder): Toolchain {
  const manifest = folder.json("package.json");
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(String(valueAt(manifest, "packageManager")))?.[1];
  const manager = declared ?? managerIn(folder, NODE);
  const script = valueAt(manifest, "scripts.test");
  const hasTests = typeof script === "string" && !script.includes("no test specified");
  // `bun test` is Bun's own runner, not the script.
  return { manager, ...(hasTests && { test: manager === "bun" ? "bun run test" : `${manager ?? "npm"} test` }) };
}

function pythonToolchain(folder: Folder): Toolchain {
  const manager = managerIn(folder, PYTHON);
  const usesPytest =
    folder.has("pytest.ini") ||
    folder.has("conftest.py") ||
    PYTEST_SETTINGS.some((file) => /^\[(?:tool[.:])?pytest\b/m.test(folder.text(file)));
  const runner = manager && manager !== "pip" ? `${manager} run ` : "";
  return { manager, ...(usesPytest && { test: `${runner}pytest` }) };
}
