import { chmodSync, mkdirSync, readdirSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { call, MODELS, say, setup, UNGATED, until } from "../support/index.ts";

const PI_SETTINGS = "~/.onecode/agent/settings.json";

test("--help lists our flags, pi's and the commands; update never installs pi", async () => {
  const t = await setup({ model: false });
  const help = await t.run(["--help"]);
  expect(help).toMatchObject({ code: 0, stderr: "" });
  for (const word of ["doctor", "--allowedTools", "--no-skills", "--output-format"])
    expect(help.stdout).toContain(word);
  expect(await t.run(["update", "pi"])).toMatchObject({ code: 0, stdout: expect.stringContaining("To upgrade it") });
  expect(t.exists("~/.onecode")).toBe(false);
  expect(await t.run(["update", "--extensions"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("package updates"),
  });

  const flag = (name: string) =>
    `export default (pi) => { setInterval(() => {}, 1000); pi.registerFlag("${name}", { type: "string", description: "Helps" }); };`;
  t.write({
    "~/.onecode/agent/extensions/mine.js": flag("mine"),
    "given.js": flag("given"),
    ".onecode/extensions/theirs.js": flag("theirs"),
  });
  const { stdout } = await t.run(["-e", "given.js", "--help"]);
  expect(stdout.match(/--\w+(?= <value> +Helps)/g)?.sort()).toEqual(["--given", "--mine"]);
  expect(stdout).toContain("--mine <value>   Helps");
});

test("usage errors exit 2 and leave stdout empty, pi's included", async () => {
  const t = await setup();
  const cases = [
    [["-p", "--typo", "hi"], "no prompt"],
    [["-p", "hi", "--output-format", "json", "--bogus"], "Unknown option: --bogus"],
    [["-p", "hi", "--tui-mode", "wide"], "Invalid TUI mode"],
    [["-p", "hi", "-c", "--session-id", "x"], "cannot be combined"],
    [["install"], "Missing install source"],
  ] as const;
  for (const [args, message] of cases) {
    expect(await t.run([...args])).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  }
});

test("pi's subcommands tell a usage error from a failure, and print outside text as text", async () => {
  const t = await setup();
  const cases = [
    [["install", "--bogus\x1b[2J"], 2],
    [["install", "./missing\x1b[2J"], 1],
    [["config", "extra"], 2],
    [["auth", "bogus\x1b[2J"], 2],
    [["auth", "logout"], 2],
    [["auth", "print-api-key", "--bogus"], 2],
    [["auth", "print-api-key", "--provider", "nobody"], 1],
  ] as const;
  for (const [args, code] of cases) {
    const run = await t.run([...args]);
    expect(run, args.join(" ")).toMatchObject({ code, stderr: expect.stringMatching(/\w/) });
    expect(run.stderr).not.toContain("\x1b");
  }
});

test("the first run seeds pi's settings once, and leaves the user's own pi alone", async () => {
  const t = await setup({ model: false, env: { ONECODE_STATE_DIR: "~/state", PI_CODING_AGENT_DIR: "~/mypi" } });
  const file = "~/state/agent/settings.json";
  t.write({ [file]: { tuiMode: "regular" } });
  const run = await t.run(["-p", "hi", "--output-format", "json"]);
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining("onecode auth login") });
  expect(run.events).toMatchObject([{ type: "result", is_error: true, terminal_reason: "api_error" }]);
  expect(JSON.parse(t.read(file))).toEqual({
    tuiMode: "regular",
    quietStartup: "header",
    theme: "onecode-light/onecode",
  });
  t.write({ [file]: {} });
  await t.run(["list"]);
  expect(JSON.parse(t.read(file))).toEqual({});
  expect(readdirSync(t.home).filter((name) => name !== ".cache")).toEqual(["state"]);
});

test("commands see the user's environment, and piped text follows the prompt", async () => {
  const env = { PI_CODING_AGENT_DIR: "/theirs", PI_PACKAGE_DIR: "/their/pi" };
  const t = await setup({ env, args: UNGATED, script: [call("bash", { command: "env" }), say("ok")] });
  expect(await t.print("@nothing is a file", { stdin: "\ufeffpiped\n" })).toMatchObject({ code: 0, stderr: "" });
  expect(t.model.last.text).toContain("@nothing is a file\npiped");
  const seen = t.model.last.results[0]?.text ?? "";
  expect(seen).toContain("PI_CODING_AGENT_DIR=/theirs");
  expect(seen).toContain("PI_PACKAGE_DIR=/their/pi");
  expect(seen).not.toMatch(/ONECODE_CODING_AGENT_DIR|PI_SKIP_VERSION_CHECK|PI_CODING_AGENT=/);
});

test("a silent pipe is given up with a warning", async () => {
  const t = await setup({ script: [say("ok")] });
  const run = await t.start(["-p", "hi"]).exited;
  expect(run).toMatchObject({ code: 0, stdout: "ok\n", stderr: expect.stringContaining("Nothing came on stdin") });
});

test("leftover locks are recovered, and a broken pi settings file is kept and leaves the gate shut", async () => {
  const t = await setup({ script: [call("bash", { command: "touch made" }), say("ok")] });
  t.write({ [PI_SETTINGS]: '{"theme": ' });
  for (const [name, age] of [
    ["settings", 1.8],
    ["auth", 11],
  ] as const) {
    const lock = t.path(`~/.onecode/agent/${name}.json.lock`);
    mkdirSync(lock);
    utimesSync(lock, Date.now() / 1000 - age, Date.now() / 1000 - age);
  }
  const run = await t.print("go", { args: ["--model", MODELS.anthropic] });
  expect(run).toMatchObject({ code: 0, stdout: "ok\n", stderr: expect.stringContaining("settings.json") });
  expect(run.stderr).not.toMatch(/lock/i);
  expect(t.exists("made")).toBe(false);
  expect(t.read(PI_SETTINGS)).toBe('{"theme": ');
});

test("a state folder that cannot be written runs unsaved", async () => {
  const t = await setup({ script: [say("ok")] });
  // Root may write anywhere, so it gets a state folder that cannot exist and a provider from an extension.
  const isRoot = process.getuid?.() === 0;
  const provider = `export default (pi) => pi.registerProvider("anthropic", { baseUrl: "${t.model.url}", apiKey: "k" });`;
  t.write({ "file.txt": "", "provider.js": provider });
  chmodSync(t.path("~/.onecode/agent"), 0o555);
  const run = await t.print(
    "hi",
    isRoot ? { env: { ONECODE_STATE_DIR: "file.txt/state" }, args: ["-e", "./provider.js"] } : {},
  );
  chmodSync(t.path("~/.onecode/agent"), 0o755);
  expect(run).toMatchObject({
    code: 0,
    stdout: "ok\n",
    stderr: expect.stringMatching(/^onecode: Nothing from this run is saved.*\n$/),
  });
  expect(readdirSync(t.path("../tmp")).filter((name) => name.startsWith("onecode-state"))).toEqual([]);
});

test("sessions are resumed by id, name or -c, and forked", async () => {
  const t = await setup({ args: ["--output-format=json"], script: Array(5).fill(say("ok")) });
  const id = "3f2c8a10-0000-4000-8000-000000000001";
  const idOf = async (...args: string[]) => {
    const { events, stderr } = await t.run(args);
    expect(stderr).toBe("");
    return events[0].session_id;
  };
  expect(await idOf("--session-id", id, "-n", "my work", "first")).toBe(id);
  expect(await idOf("-r", "my work", "second")).toBe(id);
  expect(await idOf("-c", "--fork-session", "third")).not.toBe(id);
  expect(t.model.last.text).toMatch(/first[\s\S]*second[\s\S]*third/);
  expect(await idOf("-r", id, "--no-session-persistence", "unsaved")).toBe(id);
  expect(t.model.last.text).toContain("second");
  expect(await idOf(`--resume=${id}`, "fourth")).toBe(id);
  expect(t.model.last.text).not.toMatch(/third|unsaved/);
  expect(await t.run(["-r", id, "x"], { cwd: "~/" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--fork-session"),
  });
  expect(await t.run(["-r", "nope", "x"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("No session"),
  });
});

test("model aliases, prompt files and tool names are translated", async () => {
  const t = await setup({ files: { "a.md": "BASE", "b.md": "MORE" }, script: [say("ok"), say("ok")] });
  const args = ["--model=haiku", "--system-prompt-file", "a.md", "--append-system-prompt-file=b.md", "--tools", "Bash"];
  await t.print("hi", { args });
  expect(t.model.last).toMatchObject({ model: expect.stringContaining("claude-haiku"), tools: ["bash"] });
  expect(t.model.last.system).toMatch(/BASE[\s\S]*MORE/);
  t.write({ [PI_SETTINGS]: { defaultProvider: "openai", defaultModel: "gpt-5.4" } });
  const run = await t.print("hi", { args: ["--model", "opus", "--tools", ""] });
  expect(run.stderr).toContain("openai has no opus model");
  expect(t.model.last).toMatchObject({ model: "gpt-5.4", tools: [] });
});

test("a stray rejection is reported and the terminal session goes on", async () => {
  const stray = 'export default (pi) => pi.on("agent_start", () => { Promise.reject(new Error("stray")); });';
  const t = await setup({ files: { "stray.js": stray }, args: ["-e", "./stray.js"], script: [say("Still here")] });
  const terminal = await t.terminal();
  terminal.submit("hi");
  await until(() =>
    /Background work failed[\s\S]*Still here|Still here[\s\S]*Background work failed/.test(terminal.screen()),
  );
});

test("the doctor puts findings first, each with a fix, and tries no key", async () => {
  const t = await setup({ files: { [PI_SETTINGS]: { defaultProvider: "xai", defaultModel: "gone" } } });
  const ready = await t.run(["doctor"]);
  expect(ready.code).toBe(0);
  expect(ready.stdout).toMatch(
    /^onecode is ready\.\n\nwarning \(model\).*xai\/gone.*\n {2}Fix: [\s\S]*Providers\n {2}anthropic/,
  );
  expect(t.model.all).toEqual([]);

  const bare = await setup({ model: false, files: { ".claude/settings.json": "{" } });
  const run = await bare.run(["doctor", "--json"]);
  const { ready: isReady, findings } = JSON.parse(run.stdout);
  expect([run.code, isReady]).toEqual([1, false]);
  expect(findings).toContainEqual({
    level: "error",
    area: "providers",
    message: expect.any(String),
    fix: expect.stringContaining("auth login"),
  });
  expect(findings).toContainEqual(
    expect.objectContaining({ level: "error", message: expect.stringContaining(".claude/settings.json") }),
  );
});
