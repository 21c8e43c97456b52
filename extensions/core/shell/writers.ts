/** Programs that are known to change files, though not which. Any program that is missing here may do so too. */
import { names } from "./options.ts";

const ALWAYS = names("dd patch rsync scp unzip gunzip gzip bzip2 xz zip split wget");
const PACKAGE_MANAGERS = names("npm pnpm yarn bun pip pip3 uv poetry cargo gem bundle brew apt apt-get go");
const INSTALLS =
  /^(?:--?[a-z-]+ )*(?:pip )?(?:install|i|ci|add|remove|rm|uninstall|update|upgrade|get|init|new|publish|link|sync|mod tidy) /;
const FIXES = / --(?:write|fix|in-place) /;
const ONLY_CHECKS = / --(?:check|diff|dry-run|help|version) /;

/** The arguments, each followed by a blank, with which a program writes. */
const FORMS: ReadonlyMap<string, RegExp> = new Map(
  Object.entries({
    "perl ruby": /(?:^| )-[lpn0]*i/,
    "awk gawk": /(?:^| )-i ?inplace /,
    "gofmt goimports shfmt prettier": /(?:^| )-w /,
    "cargo go ruff deno terraform": /^(?:fmt|format) (?!-check )/,
    "black isort rustfmt": /./,
    "python python3": /^-m pip (?:install|uninstall) /,
    yarn: /^$/,
    tar: /^-?[a-zA-Z]*x|(?:^| )(?:-x|--extract )/,
    curl: /(?:^| )(?:-[fsSLk]*O|--remote-name|(?:-[fsSLk]*o|--output)(?! - | \/dev\/)) /,
  }).flatMap(([list, form]) => [...names(list)].map((name) => [name, form] as const)),
);

export function isKnownWriter(program: string, args: readonly string[]): boolean {
  const text = args.map((arg) => `${arg.replace(/\s/g, "_")} `).join("");
  if (ALWAYS.has(program) || FIXES.test(` ${text}`)) return true;
  if (PACKAGE_MANAGERS.has(program) && INSTALLS.test(text)) return true;
  return FORMS.get(program)?.test(text) === true && !ONLY_CHECKS.test(` ${text}`);
}
