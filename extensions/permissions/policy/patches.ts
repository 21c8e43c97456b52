import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { attempt } from "#core/errors";
import { isFile } from "#core/paths";
import { effectsOf } from "#core/shell/effects";
import { readGitCall } from "#core/shell/git";
import { hasOption, names, optionValues, readArguments } from "#core/shell/options";
import { patchedPaths } from "#core/shell/patch";
import type { Command, Word } from "#core/shell/types";
import { mightMatch, quote } from "./judgement.ts";
import { bindingRule, type Survey } from "./survey.ts";
import type { Judgement } from "./types.ts";

const MAX_PATCH_BYTES = 32 * 1024 * 1024;
const GIT_VALUED = names("-p -C --directory --include --exclude --whitespace");
const PATCH_VALUED = names("-p -i -d -o -r -F -B -z --strip --input --directory --output");

/** What stands against `git apply`, `git am` or `patch` because of the files that the patch names. */
export function patchObjections(command: Command, cwd: string, survey: Survey): Judgement[] {
  const git = readGitCall(command);
  if (git ? !/^(?:apply|am)$/.test(git.subcommand?.shape ?? "") : command.program !== "patch") return [];
  const parsed = readArguments(git?.args ?? command.words.slice(1), git ? GIT_VALUED : PATCH_VALUED);
  const onlyLooks = git ? "--check --stat --numstat --summary --cached --abort --continue --skip --quit" : "--dry-run";
  if (hasOption(parsed, onlyLooks) && !hasOption(parsed, "--apply")) return [];

  const base = git?.directories?.[0] ?? cwd;
  const [within] = optionValues(parsed, "-d --directory");
  const folder = resolve(base, within?.shape ?? ".");
  const given = git ? parsed.operands : [...optionValues(parsed, "-i --input"), ...parsed.operands.slice(1)];
  const named = given.filter(({ shape }) => shape !== "-");
  const texts =
    named.length > 0 ? named.map((word) => textOf(word, git ? base : folder, survey)) : [inputOf(command, cwd, survey)];
  const [level] = optionValues(parsed, "-p --strip");
  if (texts.includes(undefined) || !command.cwdKnown || [within, level].some((word) => word && !word.value)) {
    const rule = bindingRule("write", survey);
    return rule ? [mightMatch(rule, `${quote(command.text)}, whose patch is known only when it runs`)] : [];
  }
  const strip = level ? Number(level.shape) : git && 1;
  const { files, policy } = survey;
  // git reads the paths of its own diffs from the repository's top, and those of others from where it runs.
  const folders = new Set([folder, ...(git ? [resolve(policy.projectRoot, within?.shape ?? ".")] : [])]);
  return texts
    .flatMap((text) => patchedPaths(text ?? "", strip))
    .flatMap((path) => [...folders].flatMap((from) => files.objections("write", files.locate(path, from))));
}

function inputOf({ redirects, upstream }: Command, cwd: string, survey: Survey): string | undefined {
  const input = redirects.findLast(({ kind }) => kind !== "write");
  if (input) return input.kind === "text" ? input.target.value : textOf(input.target, cwd, survey);
  const [source, more] = upstream ?? [];
  const [, file, other] = source?.words ?? [];
  if (source?.program !== "cat" || more || upstream?.length !== 1 || other) return undefined;
  return file ? textOf(file, cwd, survey) : inputOf(source, cwd, survey);
}

/** Undefined for a file that is missing, or that an earlier command of the line may write. */
function textOf({ value }: Word, cwd: string, survey: Survey): string | undefined {
  if (value === undefined) return undefined;
  const path = resolve(cwd, value);
  const isPath = ({ value: other }: Word): boolean => other === undefined || resolve(cwd, other) === path;
  const writer = survey.earlier.findLast(
    (command) =>
      command.redirects.some(({ kind, target }) => kind === "write" && isPath(target)) ||
      effectsOf(command).writes.some(isPath),
  );
  if (writer) {
    // `cat > fix.diff <<EOF`
    const isCopy =
      writer.program === "cat" && writer.words.length === 1 && !writer.redirects.some((one) => one.appends);
    return isCopy ? writer.redirects.findLast(({ kind }) => kind === "text")?.target.value : undefined;
  }
  // It may be closed to us.
  return attempt(() =>
    isFile(path) && statSync(path).size <= MAX_PATCH_BYTES ? readFileSync(path, "utf8") : undefined,
  );
}
