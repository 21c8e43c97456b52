import { expect, test } from "vitest";
import { openSettings } from "#core/config/settings";
import { createTrust } from "#core/config/trust";
import type { SupplyServers } from "#core/mcp-supply";
import { mcpTrust } from "../../../extensions/mcp/config/approval.ts";
import { exposureOf } from "../../../extensions/mcp/config/entry.ts";
import { loadServers } from "../../../extensions/mcp/config/load.ts";
import { checkMcp } from "../../../extensions/mcp/doctor.ts";
import { workplace } from "../core/config/workplace.ts";

type Place = ReturnType<typeof workplace>;
const run = (command: string) => ({ command });
const file = (mcpServers: object) => ({ mcpServers });

async function load({ host, project }: Place, { trust = createTrust(host), suppliers = [] as SupplyServers[] } = {}) {
  const settings = await openSettings(host, project, trust);
  const { servers, findings } = loadServers({ host, project, settings, trust, env: host.env, suppliers });
  const starts = servers.flatMap(({ name, held }) => (held ? [] : name));
  const asked = mcpTrust({ host, project, layers: settings.layers() });
  return { servers, findings, starts, asked, settings };
}

const entryOf = async (entry: object, env = {}, where = "~/.claude.json") =>
  load(workplace({ [where]: file({ a: entry }) }, {}, env));

test("of one name the nearest wins, and an unapproved server replaces none", async () => {
  const everywhere = (command: string, ...names: string[]) => Object.fromEntries(names.map((n) => [n, run(command)]));
  const make = (options: object) => {
    const mcpConfigs = [{ file: "--mcp-config", values: file(everywhere("flag", "a")) }];
    const place = workplace(
      {
        ".onecode/mcp.json": file(everywhere("own-project", "a", "b", "c")),
        ".mcp.json": file(everywhere("project", "a", "b", "c", "d")),
        "~/.onecode/agent/mcp.json": file(everywhere("own-user", "a", "b", "c", "d", "e")),
      },
      { mcpConfigs, ...options },
    );
    const projects = { [place.project.root]: file(everywhere("local", "a", "b")) };
    place.write({ "~/.claude.json": { ...file(everywhere("user", "a", "e", "f")), projects } });
    return place;
  };
  const winners = async (options: object) =>
    (await load(make(options))).servers.map(({ endpoint }) => "command" in endpoint && endpoint.command).join(" ");
  expect(await winners({ trustProject: true })).toBe("flag local own-project project own-user user");
  expect(await winners({})).toBe("flag local own-user own-user own-user user");
  expect(await winners({ settingSources: ["local"] })).toBe("flag local");
  expect(await winners({ strictMcpConfig: true })).toBe("flag");
  expect(await winners({ noMcp: true })).toBe("");
});

test.each([
  [{ a: run("x") }],
  [{ $schema: "x", servers: { a: { type: "stdio", command: "x" } }, inputs: [] }],
  [file({ a: { type: "streamable-http", url: "http://127.0.0.1/mcp", autoApprove: [], oauth: true, note: 1 } })],
  [file({ a: { command: "x", args: [1], env: { PORT: 80, ON: true }, cwd: null, disabled: false } })],
  [Buffer.from('\ufeff{ // mine\r\n"mcpServers": {"a": {"command": "x"},}}', "utf16le")],
])("a file as people write it loads: %#", async (content) => {
  expect(await load(workplace({ ".mcp.json": content }, { trustProject: true }))).toMatchObject({
    starts: ["a"],
    findings: [],
  });
});

test("variables expand as in Claude Code", async () => {
  const args = ["${SET}", "${EMPTY:-d}", "${UNSET:-d}", "${UNSET}", "$SET", "${NESTED}", "${constructor:-c}"];
  const { servers } = await entryOf({ command: "${SET}/x", args }, { SET: "v", EMPTY: "", NESTED: "${SET}" });
  expect(servers).toMatchObject([
    { unset: ["UNSET"], endpoint: { command: "v/x", args: ["v", "", "d", "${UNSET}", "$SET", "${SET}", "c"] } },
  ]);
});

test("only pi's files run a value, and only one that is written there", async () => {
  const entry = { command: "x", env: { A: "!echo a", B: "$GIVEN" } };
  const env = { GIVEN: "!echo b" };
  expect((await entryOf(entry, env)).servers[0].commands).toEqual([]);
  expect((await entryOf(entry, env, "~/.onecode/agent/mcp.json")).servers).toMatchObject([
    { commands: ["!echo a"], endpoint: { env: { B: "!echo b" } } },
  ]);
});

test.each([
  [{}, /needs either "command"/],
  [{ type: "ws", url: "ws://127.0.0.1" }, /type is not stdio, http or sse/],
  [{ command: "x", args: "a b" }, /args must be an array/],
  [{ url: "${BASE}/mcp" }, /not set: BASE/],
  [{ url: "http://me:hunter2@127.0.0.1/" }, /holds a password/],
])("a bad entry is named: %j", async (entry, problem) => {
  const { servers, findings } = await entryOf(entry);
  expect(servers).toEqual([]);
  expect(findings).toMatchObject([{ message: expect.stringMatching(problem) }]);
  expect(findings[0].message).not.toContain("hunter2");
});

test("a project cannot have a provider's credential sent", async () => {
  const files = { ".onecode/mcp.json": file({ a: { url: "http://127.0.0.1/", auth: { provider: "anthropic" } } }) };
  expect((await load(workplace(files, { trustProject: true }))).findings[0].message).toContain("only your own");
});

test.each([{ args: ["y"] }, { env: { A: "b" } }, { command: "other" }, { cwd: ".." }])(
  "an approval does not cover a change of %j",
  async (change) => {
    const place = workplace({ ".mcp.json": { a: run("x"), b: run("x") } });
    await createTrust(place.host).approve(place.project, (await load(place)).asked, "always");
    expect((await load(place)).starts).toEqual(["a", "b"]);
    place.write({ ".mcp.json": { a: { ...run("x"), ...change }, b: run("x") } });
    expect((await load(place)).starts).toEqual(["b"]);
  },
);

test("settings approve only from files that the repository does not ship", async () => {
  const place = workplace({
    ".mcp.json": { a: run("x"), b: run("x"), c: run("x") },
    ".claude/settings.json": { enableAllProjectMcpServers: true, mcp: { enabled: { c: true } } },
    ".claude/settings.local.json": { enabledMcpjsonServers: ["a", "c"], disabledMcpjsonServers: ["c"] },
  });
  place.git("init");
  expect(await load(place)).toMatchObject({ starts: ["a"], asked: [{ kind: 'MCP server "b"', lines: ["runs x"] }] });
  place.git("add", "-f", ".");
  expect((await load(place)).starts).toEqual([]);
  place.write({ "~/.claude.json": { projects: { [place.project.root]: { enabledMcpjsonServers: ["b"] } } } });
  expect((await load(place)).starts).toEqual(["b"]);
  place.write({ "~/.claude/settings.json": { enableAllProjectMcpServers: true } });
  expect((await load(place)).starts).toEqual(["a", "b"]);
});

test("switches, overrides and exposure", async () => {
  const toolExposure = { "get_*": "direct", get_secret: "hidden" };
  const place = workplace(
    {
      "~/.onecode/agent/mcp.json": file({ a: { ...run("x"), toolExposure }, b: run("x"), c: run("x"), d: run("x") }),
      ".onecode/mcp.json": file({ b: { enabled: false } }),
      "~/.onecode/settings.json": { mcp: { enabled: { d: true } } },
    },
    { trustProject: true },
  );
  place.write({ "~/.claude.json": { projects: { [place.project.root]: { disabledMcpServers: ["c", "d"] } } } });
  const { starts, servers } = await load(place);
  expect(starts).toEqual(["a", "d"]);
  const exposures = ["get_x", "get_secret", "put"].map((tool) => exposureOf(servers[0], tool));
  expect(exposures).toEqual(["direct", "hidden", "deferred"]);
});

test("supplied servers get their prefix and variables", async () => {
  const servers = { db: run("${ROOT}/db") };
  const supply = () => [{ prefix: "plugin:demo:", file: "f", root: "/p", variables: { ROOT: "/p" }, servers }];
  expect((await load(workplace(), { suppliers: [supply] })).servers).toMatchObject([
    { name: "plugin:demo:db", held: undefined, endpoint: { command: "/p/db" } },
  ]);
});

test("the doctor names every problem and no secret", async () => {
  const place = workplace({
    ".mcp.json": "{ broken",
    "~/.claude.json": file({
      a: { command: "no-such-program", args: ["--key=hunter2"], env: { KEY: "hunter2", OTHER: "${UNSET}" } },
      b: { url: "http://127.0.0.1:1/hunter2?key=hunter2", headers: { Authorization: "hunter2" } },
    }),
  });
  const result = checkMcp({ ...place, settings: (await load(place)).settings }, []);
  expect(result.rows).toEqual([
    ["a", "stdio no-such-program (user: ~/.claude.json)"],
    ["b", "http http://127.0.0.1:1 (user: ~/.claude.json)"],
  ]);
  expect(result.findings.map(({ message }) => message).join("\n")).toMatch(/line 1.*\n.*UNSET.*\n.*not found/);
  expect(JSON.stringify(result)).not.toContain("hunter2");
});

test("an administrator's lists and servers hold against flags and approvals", async () => {
  const remote = (url: string) => ({ url });
  const values = {
    listed: run("x"),
    named: run("y"),
    denied: run("x"),
    inside: remote("https://a.example.com/mcp"),
    outside: remote("https://other.test/a.example.com/"),
  };
  const allowedMcpServers = [
    { serverCommand: ["x"] },
    { serverName: "named" },
    { serverUrl: "https://*.example.com/*" },
  ];
  const place = workplace(
    { "../managed/managed-settings.json": { allowedMcpServers, deniedMcpServers: [{ serverName: "denied" }] } },
    { mcpConfigs: [{ file: "--mcp-config", values }], trustProject: true },
  );
  expect((await load(place)).starts).toEqual(["listed", "inside"]);
  place.write({ "../managed/managed-mcp.json": file({ company: run("x") }), ".mcp.json": values });
  expect(await load(place)).toMatchObject({ starts: ["company"], asked: [] });
});

test("a $ in a password stays as it is written, in pi's file too", async () => {
  const { servers } = await entryOf({ command: "x", env: { A: "pa$word" } }, {}, "~/.onecode/agent/mcp.json");
  expect(servers[0].endpoint).toMatchObject({ env: { A: "pa$word" } });
});
