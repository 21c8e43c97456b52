import { mkdirSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { effectsOf, isReadOnly } from "#core/shell/effects";
import { readGitCall } from "#core/shell/git";
import { parseShell } from "#core/shell/parse";
import { setup } from "../../../support/index.ts";

const parse = (text: string) => parseShell(text, { cwd: "/nowhere/p", home: "/nowhere/h" });
const shapes = (text: string) =>
  parse(text).commands.map(({ words }) => words.map(({ shape }) => shape.replaceAll("\0", "?")).join("·"));
const last = (text: string) => parse(text).commands.at(-1);

describe("recorded lines", () => {
  const cases = readFileSync(new URL("../../../fixtures/shell-cases.txt", import.meta.url), "utf8")
    .trimEnd()
    .split("\n====\n")
    .map((entry) => entry.split("@@") as [string, string]);

  test.each(cases)("%s in %j", (programs, text) => {
    const { commands, incomplete } = parse(text);
    expect(incomplete).toBe(programs === "ERR");
    const written = commands.filter(({ wrapper, program }) => program && !wrapper).map(({ program }) => program);
    if (!incomplete) expect(written.sort()).toEqual(programs.split(/[ |]/).sort());
  });
});

test.each([
  [`a "b c" d\\ e $'f\\tg' ""`, "a·b c·d e·f\tg·"],
  ["a ~ ~/x '~' ~bob/x $HOME $(pwd)", "a·/nowhere/h·/nowhere/h/x·~·?/x·/nowhere/h·/nowhere/p"],
  ["a x{1,2}y", "a·x1y·x2y"],
  [`C="git push"; $C "$C"`, "git·push·git push"],
  ["C=a; true && C=b; x $C", "x·?"],
  ["C=a; (C=b); x $C", "x·a"],
  ["C=a; read C; x $C", "x·?"],
  ["C=a; printf -v C b; x $C", "x·?"],
  ["C=a,b; IFS=,; x $C", "x·?"],
  ["C=a; while true; do x $C; C=b; done; x $C", "x·?"],
  ["C=a; eval C=b; x $C", "x·b"],
  [`a "$(cat <<'E'\nhi $x\nE\n)"`, "a·hi $x"],
  ["sudo -u me env A=1 timeout -s 9 5 a b", "a·b"],
  ["xargs -I% a %.c", "a·?.c"],
  ["xargs -n 1 a", "a·?"],
  ["find . -exec a {} +", "a·?·?"],
  [`bash -lc 'eval "a b"'`, "a·b"],
  ["sh <<E\na b\nE", "a·b"],
  ["echo a | sh", "?"],
])("%j ends in %j", (text, words) => expect(shapes(text).at(-1)).toBe(words));

test("a loop over known words is followed for each", () => {
  expect(shapes("for t in a b; do make $t; done")).toEqual(["make·a", "make·b"]);
});

test.each([
  ["cd a && x", ["/nowhere/p/a"], true],
  ["cd a; x", ["/nowhere/p/a", "/nowhere/p"], true],
  ["cd /; x", ["/"], true],
  ["(cd a); cd b | cat; x", ["/nowhere/p"], true],
  ["command cd a && x", ["/nowhere/p/a"], true],
  ["cd $D && x", ["/nowhere/p"], false],
  ["while true; do cd ..; done; x", ["/nowhere/p"], false],
])("%j runs its last command in %j", (text, cwds, cwdKnown) => expect(last(text)).toMatchObject({ cwds, cwdKnown }));

test("a command knows what surrounds it", () => {
  expect(last("until a; do b | nohup c > f; done &")).toMatchObject({
    program: "c",
    background: true,
    loop: "until",
    pipeline: { index: 1, length: 2 },
    wrapper: { program: "nohup", redirects: [{ kind: "write", target: { value: "f" } }] },
  });
});

test("git's target follows cd and -C", () => {
  const command = last("cd a && git --no-pager -C ../b commit -m x");
  expect(command && readGitCall(command)).toMatchObject({
    directories: ["/nowhere/p/b"],
    subcommand: { value: "commit" },
  });
});

const lines = (text: string) => text.trim().split(/\n\s*/);

test.each(
  lines(String.raw`
    ls -la | sort -t / -k2 | uniq -c | head -n $((1+1)) 2>/dev/null
    sed -n '1,5p;/a[bc]/,+2{s/x/y/g;p}' f
    git --no-pager log --oneline -5 -- src && git branch -a && git tag -l 'v*' && git config user.name
    find . -name '*.ts' -not -path './x/*' | xargs echo
    set -euo pipefail; command -v node; X=1; echo "$X $? $PATH"
    while IFS= read -r l; do printf '%s\n' "$l"; done < f
    [ -f "$1" ] && [[ $? -eq 0 ]] && jq -r --arg a b '.env' f
    LC_ALL=C timeout 5 /usr/bin/grep -rn x .`),
)("%s is read-only", (text) => expect(isReadOnly(parse(text))).toBe(true));

test.each(
  lines(`
    echo a > f
    echo a >& f
    { ls; } >> f
    ./ls
    ./timeout 5 ls
    sort -no f g
    sort --out=f g
    sort $X
    uniq a b
    sed -ni p f
    sed -n 'w x' f
    sed 's/a/b/e' f
    sed -e p -e '1e id' f
    rg --pre x y
    fd -x ls
    find . -delete
    find . -fprint f
    tree -o f
    date -s now
    hostname x
    man -P x ls
    jq -n env
    echo $API_KEY
    printf -v PATH x
    test -v 'a[$(id)]'
    [[ 'a[$(id)]' -eq 1 ]]
    x='a[$(id)]'; echo $((x))
    PATH=.; ls
    for PATH in .; do ls; done
    read PATH
    printf %n PATH
    wait -p PATH
    echo {PATH}>/dev/null
    GIT_PAGER=x git log
    git -c core.pager=x log
    git --git-dir=x status
    git log --output=f
    git grep -Ox y
    git branch x
    git branch -D x
    git tag v1
    git stash
    git config a.b c
    git remote add a b
    git reflog expire --all
    ls() { true; }; ls
    /usr/bin/time -o f ls
    xargs sort`),
)("%s is not read-only", (text) => expect(isReadOnly(parse(text))).toBe(false));

test("the limits end the analysis", () => {
  for (const text of ["a".repeat(300_000), "a;".repeat(6000), "$(".repeat(5000), `${"env ".repeat(50)}a`]) {
    expect(parse(text).incomplete).toBe(true);
  }
});

test("the parser never throws", async () => {
  const tokens = String.raw`a cd sed git find xargs eval bash -c -i -- $( ) ( { } [[ ]] (( )) " ' \ $x ; & | < > <<E E
    if then fi for in do done x= * ~ ,`.split(/\s+/);
  const soup = fc.array(fc.constantFrom(...tokens, " ", " ", "\n", "`", "${"), { maxLength: 30, size: "max" });
  const text = fc.oneof(fc.string({ unit: "binary" }), ...["", " "].map((gap) => soup.map((all) => all.join(gap))));
  await fc.assert(
    fc.property(text, (line) => {
      const { commands, obstacles, incomplete } = parse(line);
      commands.map(effectsOf);
      expect(obstacles).not.toContain("is too large or too deeply nested");
      expect(incomplete && obstacles.length === 0).toBe(false);
    }),
    { seed: 4, numRuns: 2000 },
  );
});

test("a line that changes directory is read anew once the disk has changed", async () => {
  const t = await setup({ model: false });
  const places = () => parseShell("c\\d made; ls", { cwd: t.project, home: t.home }).commands.at(-1)?.cwds;
  expect(places()).toContain(t.project);
  mkdirSync(t.path("made"));
  expect(places()).toEqual([t.path("made")]);
});

test("a line is read anew with aliases, and again when they change", () => {
  const aliases = new Map<string, string>();
  const programs = () => parseShell("go", { cwd: "/p", home: "/h", aliases }).commands.map(({ program }) => program);
  expect(programs()).toEqual(["go"]);
  for (const program of ["ls", "rm"]) {
    aliases.set("go", program);
    expect(programs()).toContain(program);
  }
});
