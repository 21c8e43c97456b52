import { shellQuote } from "#core/shell/quote";
import type { FlagOffer, Scope } from "./tree.ts";

type Value = NonNullable<FlagOffer["value"]>;

/** Each script is complete in itself: pressing Tab never starts onecode. */
export const SCRIPTS = { bash, zsh, fish } satisfies Record<string, (scopes: readonly Scope[]) => string>;

/** The pattern of a `case` that matches any scope's path. */
function anyPath(scopes: readonly Scope[]): string {
  return scopes.map(({ path }) => shellQuote(path)).join("|");
}

/** A branch of a `case` on "scope flag" for each flag that takes a value. */
function valueCases(scopes: readonly Scope[], complete: (value: Value) => string): string {
  const cases = scopes.flatMap(({ path, flags }) =>
    flags.flatMap(({ names, value }) =>
      value ? `    ${names.map((name) => shellQuote(`${path} ${name}`)).join("|")}) ${complete(value)}; return ;;` : [],
    ),
  );
  return cases.join("\n");
}

function bash(scopes: readonly Scope[]): string {
  const complete = (value: Value): string => {
    if (typeof value !== "string") return `_onecode_offer -W ${shellQuote(value.join(" "))}`;
    // bash 3.2, which macOS has, lacks compopt.
    if (value === "text") return "compopt +o default 2>/dev/null";
    return value === "file" ? ":" : "compopt -o filenames 2>/dev/null; _onecode_offer -d";
  };
  const offers = scopes.map(({ path, words, flags }) => {
    const [commands, names] = [words.map(({ word }) => word), flags.flatMap((flag) => flag.names)];
    return `    ${shellQuote(path)}) commands=${shellQuote(commands.join(" "))} flags=${shellQuote(names.join(" "))} ;;`;
  });
  return `_onecode_offer() {
  local match
  while IFS= read -r match; do COMPREPLY+=("$match"); done < <(compgen "$@" -- "$current")
}

_onecode() {
  local current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} scope=onecode at=1 commands flags
  COMPREPLY=()
  if [[ $current == = ]]; then current=; elif [[ $previous == = ]]; then previous=\${COMP_WORDS[COMP_CWORD-2]}; fi
  while ((at < COMP_CWORD)); do
    case "$scope \${COMP_WORDS[at]}" in
      ${anyPath(scopes)}) scope="$scope \${COMP_WORDS[at]}" at=$((at + 1)) ;;
      *) break ;;
    esac
  done
  case "$scope $previous" in
${valueCases(scopes, complete)}
  esac
  case $scope in
${offers.join("\n")}
  esac
  if [[ $current == -* ]]; then _onecode_offer -W "$flags"
  elif ((at == COMP_CWORD)); then _onecode_offer -W "$commands"
  fi
}

complete -o default -F _onecode onecode
`;
}

function zsh(scopes: readonly Scope[]): string {
  const complete = (value: Value): string => {
    if (typeof value !== "string") return `compadd -- ${value.map(shellQuote).join(" ")}`;
    return { text: "_message value", file: "_files", directory: "_files -/" }[value];
  };
  const described = (word: string, help: string): string => shellQuote(help ? `${word}:${help}` : word);
  const offers = scopes.map(({ path, words, flags }) => {
    const commands = words.map(({ word, help }) => described(word, help));
    const names = flags.flatMap((flag) => flag.names.map((name) => described(name, flag.help)));
    return `    ${shellQuote(path)}) commands=(${commands.join(" ")}) flags=(${names.join(" ")}) ;;`;
  });
  return `#compdef onecode

_onecode() {
  local previous=\${words[CURRENT-1]} scope=onecode at=2
  local -a commands flags
  if [[ $PREFIX == --*=* ]]; then previous=\${PREFIX%%=*}; compset -P 1 '*='; fi
  while ((at < CURRENT)); do
    case "$scope \${words[at]}" in
      ${anyPath(scopes)}) scope="$scope \${words[at]}" at=$((at + 1)) ;;
      *) break ;;
    esac
  done
  case "$scope $previous" in
${valueCases(scopes, complete)}
  esac
  case $scope in
${offers.join("\n")}
  esac
  if [[ $PREFIX == -* ]]; then _describe flag flags
  elif compset -P '@'; then _files
  else { ((at == CURRENT)) && _describe command commands; } || _files
  fi
}

if [[ \${funcstack[1]} == _onecode ]]; then _onecode "$@"; else compdef _onecode onecode; fi
`;
}

function fish(scopes: readonly Scope[]): string {
  const quote = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const complete = (value: Value): string => {
    if (typeof value !== "string") return ` -x -a ${quote(value.join(" "))}`;
    return { text: " -x", file: " -r -F", directory: " -x -a '(__fish_complete_directories)'" }[value];
  };
  const lines = scopes.flatMap(({ path, words, flags }) => [
    ...words.map(({ word, help }) => `-n '__onecode_after ${path}' -f -a ${quote(word)} -d ${quote(help)}`),
    ...flags.map(({ names, help, value }) => {
      const spelled = names.map((name) => (name.startsWith("--") ? `-l ${name.slice(2)}` : `-s ${name.slice(1)}`));
      return `-n '__onecode_in ${path}' ${spelled.join(" ")}${value ? complete(value) : ""} -d ${quote(help)}`;
    }),
  ]);
  return `function __onecode_in
    set -l scope onecode
    for word in (commandline -opc)[2..]
        contains -- "$scope $word" ${scopes.map(({ path }) => quote(path)).join(" ")}; or break
        set scope "$scope $word"
    end
    test "$scope" = "$argv"
end

function __onecode_after
    test (count (commandline -opc)) -eq (count $argv); and __onecode_in $argv
end

${lines.map((line) => `complete -c onecode ${line}`).join("\n")}
`;
}
