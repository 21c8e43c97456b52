/** Tells a test or build command from others, by its words alone. */

import type { CheckRun } from "#core/proof";
import { isReadOnly } from "#core/shell/effects";
import { names } from "#core/shell/options";
import { parseShell } from "#core/shell/parse";
import type { Command } from "#core/shell/types";
import type { Run } from "./evidence.ts";

/** Whatever they are given, these test, check or build. */
const CHECKERS =
  names(`pytest py.test unittest tox nox mypy pyright pylint flake8 compileall py_compile jest vitest mocha
  ava tap tsc tsgo vue-tsc eslint oxlint webpack rollup esbuild rspec rubocop phpunit pest phpstan psalm ctest ninja gcc
  g++ cc c++ clang clang++ rustc javac kotlinc swiftc ghc xcodebuild msbuild golangci-lint staticcheck shellcheck bats prove`);
/** These do so when one of their first operands says it, as in `npm run test:unit` and `python manage.py test`. */
const RUNNERS = names(`npm pnpm yarn bun deno node tsx npx bunx pnpx turbo nx lerna vite next ng astro biome playwright
  cypress cargo go zig dotnet swift dart flutter mix rebar3 stack cabal dune lein sbt mvn mvnw gradle gradlew ant bazel
  bazelisk buck2 cmake meson make gmake just task mise rake rails bundle ruby composer php python uv uvx poetry pipenv pdm
  hatch ruff docker podman sh bash zsh`);
const PURPOSE =
  /(?:^|[-_:.])(?:tests?|spec|e2e|check|typecheck|lint|build|compile|verify|vet|clippy|nextest)(?:$|[-_:.A-Z])/;
/** Where the operands are packages or files to work on, whatever they are called. */
const OTHER_WORK = names(
  "install i ci add remove rm uninstall update upgrade get new init create view info list clean fmt format pip",
);
const ONLY_TELLS = /^(?:--version|--help|-h|--dry-run|--collect-only|--init)$/;
const MAX_OPERANDS = 3;

function isCheck({ program = "", words }: Command): boolean {
  const [first = "", ...rest] = words.map(({ shape }) => shape);
  const name = program.replace(/^(python)[\d.]+$/, "$1");
  if (rest.some((word) => ONLY_TELLS.test(word))) return false;
  if (CHECKERS.has(name)) return true;
  if (!RUNNERS.has(name)) return first.includes("/") && name !== "test" && PURPOSE.test(name);
  if (rest.includes("--test") || rest.includes("--build")) return true;
  const operands = rest.filter((word) => !/^-|\s|^\d+$/.test(word)).slice(0, MAX_OPERANDS);
  if (/^g?make$/.test(name) && operands.every((word) => word === "all" || word.includes("="))) return true;
  if (/^mvnw?$/.test(name)) return operands.some((word) => /^(?:test|compile|package|verify|install)$/.test(word));
  if (OTHER_WORK.has(operands[0] ?? "")) return false;
  const bases = operands.map((word) => word.slice(word.lastIndexOf("/") + 1));
  return bases.some((word) => CHECKERS.has(word) || PURPOSE.test(word));
}

/**
 * The run as a check, or undefined if it is none. With `changedFiles`, the check must be the last in its line that could
 * have changed them.
 */
export function asCheck(
  { command, cwd, exitCode, isUsers }: Run,
  home: string,
  changedFiles = false,
): CheckRun | undefined {
  if (isUsers) return { command, exitCode: exitCode ?? null };
  const line = parseShell(command, { cwd, home });
  const own = line.commands.filter(({ wrapper, substituted }) => !wrapper && !substituted);
  const holdsCheck = (each: Command): boolean => isCheck(each) || each.wraps.some(holdsCheck);
  const [first, last] = [own.find(holdsCheck), own.findLast(holdsCheck)];
  if (!first || !last) return undefined;
  const later = own.slice(own.indexOf(last) + 1).filter(({ program }) => program !== "tee");
  if (changedFiles && !isReadOnly({ ...line, commands: later, obstacles: [] })) return undefined;
  // A line that first writes a file is shown from its check on.
  const shown = command.slice(Math.max(0, command.indexOf(first.text))).trim();
  const joints = shown.replace(/'[^']*'|"(?:\\.|[^"\\])*"|\\\n|&&\s*|[<>]&|&>/g, " ").replace(/[;\s]+$/, "");
  const isHidden = (/\bpipefail\b/.test(command) ? /\|\||[;&\n]/ : /[|;&\n]/).test(joints);
  return { command: shown, exitCode: isHidden ? null : (exitCode ?? null) };
}
