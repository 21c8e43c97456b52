import { Readable } from "node:stream";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { openSettings } from "#core/config/settings";
import { createTrust } from "#core/config/trust";
import { readEvents } from "../../../extensions/mcp/client/sse.ts";
import { loadServers } from "../../../extensions/mcp/config/load.ts";
import { toolName } from "../../../extensions/mcp/names.ts";
import { promptArguments } from "../../../extensions/mcp/prompts.ts";
import { createServer } from "../../../extensions/mcp/server.ts";
import { fixtureServer, remoteServer } from "../../support/mcp.ts";
import { workplace } from "../core/config/workplace.ts";

async function connected(entry: object, variables = {}) {
  const { host, project } = workplace({ "~/.onecode/agent/mcp.json": { a: entry } }, {}, variables);
  const { env } = host;
  const settings = await openSettings(host, project);
  const [config] = loadServers({ host, project, settings, trust: createTrust(host), env, suppliers: [] }).servers;
  const context = { host, project: () => project, env: () => env, providerToken: async (id: string) => `${id}-key` };
  const server = createServer(config, context, () => undefined);
  onTestFinished(server.close);
  await server.connect();
  return server;
}

test("a server that never answers fails at the limit, over stdio and SSE", async () => {
  const remote = await remoteServer();
  onTestFinished(remote.close);
  for (const entry of [fixtureServer("gate=never"), { type: "sse", url: `${remote.origin}/silent` }]) {
    const server = await connected(entry, { MCP_TIMEOUT: "100" });
    expect(server.state()).toEqual({ status: "failed", reason: expect.stringContaining("within 0.1 s") });
  }
});

test("an interrupt ends a call at once, and the connection stays", async () => {
  const server = await connected(fixtureServer());
  const hanging = server.use((client, options) => client.callTool("hang", {}, options), AbortSignal.timeout(20));
  await expect(hanging).rejects.toThrow(/abort/);
  expect(server.state().status).toBe("connected");
});

test("credentials come from a command or a provider, and a refusal or a closed port says so", async () => {
  const remote = await remoteServer({ oauth: true });
  onTestFinished(remote.close);
  const url = `${remote.origin}/mcp`;
  expect((await connected({ url, headers: { Authorization: "!echo Bearer token-0" } })).state().status).toBe(
    "connected",
  );
  expect((await connected({ url, auth: { provider: "mine" } })).state()).toMatchObject({
    reason: expect.stringContaining("HTTP 401"),
  });
  expect(remote.state.headers.at(-1)?.authorization).toBe("Bearer mine-key");
  remote.close();
  expect((await connected({ url })).state()).toMatchObject({ reason: expect.stringContaining("cannot be reached") });
});

test("tool names fit every provider, and stay apart", async () => {
  expect(toolName("plugin:my-demo:db v1.2", "get-row", () => false)).toBe("mcp__plugin_my-demo_db_v1_2__get-row");
  const name = fc.oneof(fc.string({ unit: "binary", maxLength: 80 }), fc.constantFrom("a.b", "a b", "a_b"));
  const property = fc.property(name, fc.uniqueArray(name), (server, tools) => {
    const names = new Set<string>();
    for (const tool of tools) names.add(toolName(server, tool, (each) => names.has(each)));
    expect([...names].filter((each) => /^[\w-]{1,64}$/.test(each))).toHaveLength(tools.length);
  });
  await fc.assert(property, { seed: 1 });
});

test("events read the same wherever the stream is cut", async () => {
  const bytes = Buffer.from(": hi\r\nevent: endpoint\r\ndata: /é\r\n\r\ndata: a\ndata:b\n\ndata: unfinished");
  for (let cut = 0; cut < bytes.length; cut++) {
    const events = await Array.fromAsync(readEvents(Readable.from([bytes.subarray(0, cut), bytes.subarray(cut)])));
    expect(events).toEqual([
      { event: "endpoint", data: "/é" },
      { event: "message", data: "a\nb" },
    ]);
  }
});

test.each([
  ["", {}],
  ['"New York" NY', { city: "New York", rest: "NY" }],
  ["Paris it's 'fine' here", { city: "Paris", rest: "it's 'fine' here" }],
  ["a 'b c'", { city: "a", rest: "b c" }],
])("prompt arguments: %s", (line, values) => {
  const parameters = ["city", "rest"].map((name) => ({ name, required: false }));
  expect(promptArguments({ parameters }, line)).toEqual(values);
});
