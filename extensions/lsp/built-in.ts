import { existsSync } from "node:fs";
import { join } from "node:path";
import { readJsonFile } from "#core/config/json-file";
import type { JsonObject } from "#core/json";
import { foldersUp, followLinks } from "#core/paths";
import type { Env } from "#core/process";
import { findPrograms, type Place, type Program } from "./programs.ts";

/** One way to start a server. */
export interface ServerLaunch {
  readonly file: string;
  readonly args: readonly string[];
  readonly env?: Env;
  readonly initializationOptions?: unknown;
  /** Answers `workspace/configuration`. */
  readonly settings?: JsonObject;
  /** It is the project's own copy, or would run the project's code. */
  readonly needsTrust: boolean;
}

export interface Definition {
  readonly name: string;
  /** Language ids by extension, such as `.ts`. */
  readonly languages: Readonly<Record<string, string>>;
  readonly rootMarkers: readonly string[];
  /** Paths under the root that change when packages are installed. Some servers notice that only by starting anew. */
  readonly restartOn?: readonly string[];
  readonly install: string;
  /** The installed ones, the best first. */
  launches(place: Place): ServerLaunch[];
}

export interface BuiltIn extends Definition {
  readonly command: string;
  runsProjectCode(place: Place): boolean;
}

function launchOf({ file, inProject }: Program, args: readonly string[], runsProjectCode: boolean): ServerLaunch {
  return { file, args, needsTrust: inProject || runsProjectCode };
}

function plain({ args = [], ...server }: Omit<BuiltIn, "launches"> & { readonly args?: string[] }): BuiltIn {
  const launches = (place: Place): ServerLaunch[] =>
    findPrograms(server.command, place).map((program) => launchOf(program, args, server.runsProjectCode(place)));
  return { ...server, launches };
}

function nearest(path: string, { root, boundary }: Place): string | undefined {
  return foldersUp(root, boundary)
    .map((folder) => join(folder, path))
    .find((file) => existsSync(file));
}

/** Whether this `tsc` has a language server in it. Tells by its package, without running it. */
function isNativeTypeScript({ file }: Program): boolean {
  const manifests = [join(followLinks(file), "../../package.json"), join(file, "../../typescript/package.json")];
  const manifest = manifests.map(readJsonFile).find((read) => read.status === "ok" && read.value.name === "typescript");
  return manifest?.status === "ok" && Number.parseInt(String(manifest.value.version), 10) >= 7;
}

const typescript: BuiltIn = {
  name: "typescript",
  command: "typescript-language-server",
  languages: {
    ".ts": "typescript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".tsx": "typescriptreact",
    ".js": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".jsx": "javascriptreact",
  },
  rootMarkers: ["tsconfig.json", "jsconfig.json", "package.json"],
  restartOn: ["node_modules"],
  install: "npm install -g typescript",
  // typescript-language-server loads the project's own compiler and its plugins.
  runsProjectCode: (place) => nearest("node_modules/typescript", place) !== undefined,
  launches(place) {
    const native = findPrograms("tsc", place)
      .filter(isNativeTypeScript)
      .map((program) => launchOf(program, ["--lsp", "--stdio"], false));
    const classic = findPrograms(typescript.command, place).map((program) => ({
      ...launchOf(program, ["--stdio"], typescript.runsProjectCode(place)),
      initializationOptions: { disableAutomaticTypingAcquisition: true, tsserver: { useSyntaxServer: "never" } },
    }));
    const hasOlder = nearest("node_modules/typescript/lib/tsserver.js", place) !== undefined;
    const settings = { typescript: { disableAutomaticTypeAcquisition: true } };
    return (hasOlder ? [...classic, ...native] : [...native, ...classic]).map((launch) => ({ ...launch, settings }));
  },
};

const pyright: BuiltIn = {
  name: "pyright",
  command: "pyright-langserver",
  languages: { ".py": "python", ".pyi": "python" },
  rootMarkers: ["pyrightconfig.json", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"],
  restartOn: ["uv.lock", "poetry.lock", "requirements.txt", ".venv/bin"],
  install: "npm install -g pyright",
  runsProjectCode: () => false,
  launches(place) {
    const bare = findPrograms(pyright.command, place).map((program) => launchOf(program, ["--stdio"], false));
    const pythonPath = nearest(".venv/bin/python", place) ?? nearest("venv/bin/python", place);
    if (!pythonPath) return bare;
    // It finds the installed packages by running that interpreter.
    return [...bare.map((launch) => ({ ...launch, settings: { python: { pythonPath } }, needsTrust: true })), ...bare];
  },
};

export const BUILT_IN: readonly BuiltIn[] = [
  typescript,
  pyright,
  plain({
    name: "gopls",
    command: "gopls",
    languages: { ".go": "go" },
    rootMarkers: ["go.mod", "go.work"],
    install: "go install golang.org/x/tools/gopls@latest",
    runsProjectCode: () => true, // The toolchain that go.mod names, and cgo.
  }),
  plain({
    name: "rust-analyzer",
    command: "rust-analyzer",
    languages: { ".rs": "rust" },
    rootMarkers: ["Cargo.toml"],
    install: "rustup component add rust-analyzer",
    runsProjectCode: () => true, // Build scripts and procedural macros.
  }),
  plain({
    name: "clangd",
    command: "clangd",
    // Otherwise a dependant sees the edited header on disk at once, and its new errors pass for old ones.
    args: ["--use-dirty-headers"],
    languages: { ".c": "c", ".h": "c", ".cc": "cpp", ".cpp": "cpp", ".cxx": "cpp", ".hh": "cpp", ".hpp": "cpp" },
    rootMarkers: ["compile_commands.json", "build/compile_commands.json", "compile_flags.txt", ".clangd"],
    install: "apt install clangd, or brew install llvm",
    runsProjectCode: () => false,
  }),
  plain({
    name: "jdtls",
    command: "jdtls",
    languages: { ".java": "java" },
    rootMarkers: ["pom.xml", "build.gradle", "build.gradle.kts"],
    install: "brew install jdtls, or put Eclipse's jdtls on PATH",
    runsProjectCode: () => true, // Gradle and Maven.
  }),
];
