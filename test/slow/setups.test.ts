import { expect, test } from "vitest";
import { call, calls, say, setup, UNGATED } from "../support/index.ts";

const skill = (body: string, more = "") => `---\ndescription: ${body}\n${more}---\n${body}`;
const plugin = (name: string, manifest = {}) => ({ [`../${name}/.claude-plugin/plugin.json`]: { name, ...manifest } });

test("an output style and a language are stated once, and again when they change", async () => {
  const t = await setup({
    files: {
      "~/.claude/output-styles/sea.md": "---\r\nname: Pirate\r\n---\r\nTalk like a pirate.",
      ".claude/settings.json": { outputStyle: "pirate", language: "Norwegian" },
    },
    script: [say("1"), say("2"), say("3")],
  });
  await t.print("one");
  expect(t.model.last.news).toMatch(/"Pirate".*Talk like a pirate\..*in Norwegian/s);
  const rpc = t.rpc({ args: ["-c"] });
  await rpc.prompt("two");
  expect(t.model.last.news).not.toContain("pirate");
  await rpc.command("/output-style learning");
  await rpc.prompt("three");
  expect(t.model.last.news).toContain("TODO(human)");
});

test("an unknown output style is named, with those that there are", async () => {
  const t = await setup({ settings: { outputStyle: "terse" }, script: [say("ok")] });
  expect((await t.print("hi")).stderr).toMatch(/"terse".*does not exist.*default, Explanatory, Learning/);
  expect(t.model.last.text).not.toContain("<output-style>");
});

test("@path attaches files, lines and folders under the Read rules, and counts as seen", async () => {
  const t = await setup({
    files: { "n.txt": "7\n8\n", "long.txt": "one\ntwo\nthree\nfour\n", "src/a.js": "", "src/.env": "KEY=hush" },
    settings: { permissions: { deny: ["Read(.env)"], allow: ["Write"] } },
    script: [call("write", { path: "n.txt", content: "15\n" }), say("ok")],
  });
  const run = await t.print("sum up @n.txt, see @long.txt#L2-3 @src/ @src/.env @types/node me@n.txt");
  const [{ text }] = t.model.requests;
  expect(text).toMatch(/7\n.*8.*two\n.*three.*folder src, which holds:\na\.js\n\n/s);
  expect(text).not.toMatch(/hush|four|types\/node is/);
  expect(run.stderr).toContain("src/.env is not attached");
  expect(t.read("n.txt")).toBe("15\n");
});

test("a file that is an argument of its own obeys the Read rules, and is otherwise sent whole", async () => {
  const t = await setup({
    files: { ".env": "KEY=hush", "~/my keys": "hush", "~/notes.txt": `${"line\n".repeat(3000)}the end` },
    settings: { permissions: { deny: ["Read(.env)"], ask: ["Read(~/my keys)"] } },
    script: [say("ok")],
  });
  const run = await t.run(["-p", "@.env", "@~/my keys", "@~/notes.txt", "sum up"]);
  expect(t.model.last.text).not.toContain("hush");
  expect(t.model.last.text).toMatch(/the end.*sum up/s);
  expect(run.stderr).toMatch(/\.env is not attached.*my keys is not attached/s);
});

test("the transcript shows what a prompt attached", async () => {
  const t = await setup({ files: { "cart.js": "a\nb\nc\n" }, script: [say("Looked.")] });
  const term = await t.terminal();
  await term.submit("Fix @cart.js and @cart.js#L2-3 now");
  await term.waitFor("Looked.");
  expect(term.screen()).toMatch(/❯ Fix @cart.*\s+└ Read cart\.js \(3 lines\)\s+└ Read cart\.js \(lines 2-3 of 3\)/);
});

test("skills of --add-dir are listed at once, and a subfolder's when a file there is read", async () => {
  const t = await setup({
    git: true,
    files: {
      "../lib/.claude/skills/publish/SKILL.md": skill("Publish the library"),
      ".claude/skills/deploy/SKILL.md": skill("Deploy everything"),
      "apps/web/.claude/skills/deploy/SKILL.md": skill("Deploy the site", "allowed-tools: Bash(touch:*)\n"),
      "apps/web/src/a.js": "",
    },
    script: [
      call("read", { path: "apps/web/src/a.js" }),
      call("skill", { skill: "apps:web:deploy" }),
      call("bash", { command: "touch made" }),
      say("ok"),
    ],
  });
  await t.print("go", { args: ["--add-dir", "../lib"] });
  const [first, second, third] = t.model.requests;
  expect(first.text).toContain("publish: Publish the library");
  expect(first.text).not.toContain("Deploy the site");
  expect(second.news).toContain("apps:web:deploy: Deploy the site");
  expect(third.results.at(-1)).toMatchObject({ isError: false, text: expect.stringContaining("Deploy the site") });
  expect(t.exists("made")).toBe(false);
});

test("a plugin's command or skill runs without its prefix when that is unique", async () => {
  const t = await setup({
    files: {
      ...plugin("a"),
      ...plugin("b"),
      "../a/commands/commit.md": "Commit it.",
      "../a/commands/both.md": "A",
      "../b/commands/both.md": "B",
      "../b/skills/writing-plans/SKILL.md": skill("Plan it well"),
    },
    args: ["--plugin-dir", "../a", "--plugin-dir", "../b"],
    script: [call("skill", { skill: "writing-plans" }), say("ok")],
  });
  await t.print("/commit");
  expect(t.model.last.text).toContain("Commit it.");
  expect(t.model.last.results).toMatchObject([{ isError: false, text: expect.stringContaining("Plan it well") }]);
  expect((await t.print("/both")).stderr).toContain("/a:both or /b:both");
});

test("a project's command takes a built-in's name, unless that one guards", async () => {
  const names = ["status", "inbox", "diff", "sandbox"];
  const t = await setup({
    files: Object.fromEntries(names.map((name) => [`.claude/commands/${name}.md`, `Our own ${name}.`])),
    script: [say("Ran ours.")],
  });
  const term = await t.terminal();
  await term.submit("/status");
  await term.waitFor("Ran ours.");
  expect(t.model.last.news).toContain("Our own status.");
  await term.type("/onecode:");
  for (const name of ["status", "inbox", "diff"]) await term.waitFor(`onecode:${name}`);
  expect((await t.print("/onecode:status")).stdout).toContain("Session");
  await t.print("/sandbox");
  expect(t.model.requests).toHaveLength(1);
});

test("a plugin's options reach its hooks as data, and the model only if they are not sensitive", async () => {
  const userConfig = {
    region: { type: "string", default: "eu" },
    token: { type: "string", sensitive: true, required: true },
    tries: { type: "number" },
  };
  const [region, token] = ["region", "token"].map((key) => `\${user_config.${key}}`);
  const hook = { type: "command", command: `echo "${token} $CLAUDE_PLUGIN_OPTION_REGION" > heard` };
  const t = await setup({
    files: {
      ...plugin("kit", { userConfig, hooks: { SessionStart: [{ hooks: [hook] }] } }),
      "../kit/commands/go.md": `Region ${region}, token ${token}.`,
    },
    script: [say("ok"), say("ok")],
  });
  const args = ["--plugin-dir", "../kit"];
  expect((await t.print("hi", { args })).stderr).toContain('needs a value for its option "token"');
  const configure = (...pairs) => t.run(["plugin", "configure", "kit", ...pairs, ...args]);
  expect((await configure("tries=many")).stderr).toContain("tries must be a number");
  expect((await configure("token=$(touch ran)")).stdout).toContain("token = (set)");
  await t.print("/go", { args });
  expect(t.read("heard")).toBe("$(touch ran) eu\n");
  expect(t.model.last.text).toContain("Region eu, token [a sensitive option");
});

test("commands have the functions and aliases of ~/.bashrc, but none that shadows a program", async () => {
  const bashrc = [
    "case $- in *i*) ;; *) return;; esac",
    "echo welcome; echo x >> ~/loaded",
    '_inner() { echo "hello $1"; }; greet() { _inner "$@"; }',
    "alias hi='greet you' ls='echo shadowed'; cat() { echo shadowed; }",
  ];
  const t = await setup({
    args: UNGATED,
    files: { "~/.bashrc": bashrc.join("\n"), "a.txt": "text\n" },
    script: [calls(call("bash", { command: "greet me; cat a.txt" }), call("bash", { command: "hi && ls" })), say("ok")],
  });
  await t.print("go");
  expect(t.model.last.results.map(({ text }) => text.trim())).toEqual(["hello me\ntext", "hello you\na.txt"]);
  expect(t.read("~/loaded")).toBe("x\n");
});

test("a deny rule holds for what an alias of ~/.bashrc runs, even in bypass mode", async () => {
  const commands = ["x a.txt", "true && y a.txt", "g 'push'", "g --version"];
  const t = await setup({
    args: UNGATED,
    files: { "~/.bashrc": `alias x='rm -rf' y="echo 'bye'; x" g=git`, "a.txt": "text\n" },
    settings: { permissions: { deny: ["Bash(rm:*)", "Bash(git push:*)"] } },
    script: [calls(...commands.map((command) => call("bash", { command }))), say("ok")],
  });
  await t.print("go");
  expect(t.model.last.results.map(({ text }) => /Bash\(.*?\)|git version/.exec(text)?.[0])).toEqual([
    "Bash(rm:*)",
    "Bash(rm:*)",
    "Bash(git push:*)",
    "git version",
  ]);
  expect(t.exists("a.txt")).toBe(true);
});

test("Codex's global instructions count only for a user who has no others, and an override replaces AGENTS.md", async () => {
  const t = await setup({
    files: {
      "~/.codex/AGENTS.md": "From Codex.",
      "~/.config/opencode/AGENTS.md": "From opencode.",
      "AGENTS.md": "The usual.",
      "AGENTS.override.md": "The override.",
    },
    script: [say("ok"), say("ok")],
  });
  await t.print("hi");
  expect(t.model.last.text).toMatch(/From Codex.*The override/s);
  expect(t.model.last.text).not.toMatch(/From opencode|The usual/);
  t.write({ "~/.claude/CLAUDE.md": "Mine." });
  await t.print("hi");
  expect(t.model.last.text).not.toContain("From Codex");
});

test("a folder is listed when it is a whole argument, or is mentioned by a command", async () => {
  const files = { "src/one.js": "", "lib/two.js": "", ".claude/commands/look.md": "Look at @lib/." };
  const t = await setup({ files, script: [say("ok")] });
  expect(await t.run(["-p", "@src", "/look"])).toMatchObject({ code: 0 });
  expect(t.model.last.text).toMatch(/two\.js.*one\.js/s);
});

test("a plugin's agent runs without its prefix, under the rules for its full name", async () => {
  const agent = (name: string) => `---\nname: ${name}\ndescription: Helps\n---\nYou are ${name}.`;
  const start = (subagent_type: string) => call("Agent", { subagent_type, description: "d", prompt: "Go" });
  const t = await setup({
    files: { ...plugin("a"), "../a/agents/x.md": agent("helper"), "../a/agents/y.md": agent("banned") },
    args: ["--plugin-dir", "../a", "--disallowedTools", "Agent(a:banned)"],
    script: [start("helper"), start("banned"), say("ok")],
  });
  t.model.route("You are helper.", [say("Helped.")]);
  await t.print("hi");
  expect(t.model.last.results.map(({ text }) => text).join()).toMatch(/Helped\..*Agent\(a:banned\)/s);
});

test("an empty CLAUDE.md does not hide Codex's instructions, and an added folder's are read on request", async () => {
  const t = await setup({
    files: { "~/.claude/CLAUDE.md": "", "~/.codex/AGENTS.md": "From Codex.", "../lib/CLAUDE.md": "From lib." },
    env: { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1" },
    script: [say("ok")],
  });
  await t.print("hi", { args: ["--add-dir=../lib"] });
  expect(t.model.last.text).toMatch(/From Codex.*From lib/s);
});

test("a UserPromptExpansion hook sees a skill by its full name, and can stop it", async () => {
  const hooks = [{ type: "command", command: "cat > seen.json; echo Not today >&2; exit 2" }];
  const t = await setup({
    files: { ...plugin("a"), "../a/commands/ship.md": "!`touch shipped`" },
    settings: { hooks: { UserPromptExpansion: [{ matcher: "^a:ship$", hooks }] } },
    args: ["--plugin-dir", "../a", "--allowedTools=Bash"],
  });
  const { stdout, stderr } = await t.print("/ship now");
  expect(stdout + stderr).toContain("Not today");
  expect(JSON.parse(t.read("seen.json"))).toMatchObject({ command_args: "now", command_source: "plugin" });
  expect(t.exists("shipped")).toBe(false);
});

test("a cd inside a function of ~/.bashrc carries over to the next command", async () => {
  const t = await setup({
    args: UNGATED,
    files: { "~/.bashrc": 'enter() { mkdir "$1" && cd "$1"; }' },
    script: [call("bash", { command: "enter sub" }), call("bash", { command: "pwd" }), say("ok")],
  });
  await t.print("go");
  expect(t.model.last.results.at(-1).text.trim()).toBe(t.path("sub"));
});
