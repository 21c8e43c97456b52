import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { call, calls, fail, hold, type Step, say, setup, UNGATED, until } from "../support/index.ts";
import { startSite } from "../support/site.ts";

const load = call("tool_search", { query: "select:WebFetch" });
const READER = "You read one web page";
const ARTICLE = `<article><h2>Use</h2><p>${"Widgets are easy to make. ".repeat(9)} See <a href="/api">the API</a>.</p>
<pre><code class="language-js">a_b * 2 &lt; 3\n  next()</code></pre>
<table><thead><tr><th>Key</th><th>Size</th></tr></thead><tbody><tr><td>café</td><td>1</td></tr></tbody></table></article>`;
const page = (extra = "") =>
  `<!doctype html><html><head><meta charset="latin1"><title>Widgets</title><script>track(${extra})</script></head><body><nav><a href="/">Home</a></nav>${ARTICLE}</body></html>`;
const PDF = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 43>>stream
BT /F1 12 Tf 10 50 Td (Hello on paper) Tj ET
endstream endobj
trailer<</Root 1 0 R>>`;
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("converts each kind of content, in the built worker", async () => {
  const routes = {
    "/page": { body: Buffer.from(page(), "latin1") },
    "/heavy": { body: Buffer.from(page("0".repeat(400_000)), "latin1") },
    "/paper": { type: "application/octet-stream", body: PDF },
    "/torn": { type: "application/pdf", body: "%PDF-1.4 torn" },
    "/image": { type: "image/png", body: Buffer.from(PNG, "base64") },
    "/zip": { type: "application/zip", body: "PK\0\0" },
    "/busy": { status: 429, headers: { "retry-after": "7" }, type: "text/plain", body: "Slow down" },
    "/app": { body: "<html><head><title>App</title></head><body><script>start()</script></body></html>" },
    "/torn-gzip": { headers: { "content-encoding": "gzip" }, body: "plain" },
  };
  const site = await startSite(routes);
  const fetches = Object.keys(routes).map((path) => call("web_fetch", { url: site.url + path }));
  const t = await setup({ args: UNGATED, script: [load, calls(...fetches), say("ok")] });
  expect(await t.print("go")).toMatchObject({ code: 0, stdout: "ok\n", stderr: "" });
  const [, light, heavy, paper, torn, , zip, busy, app, gzip] = t.model.last.results.map(({ text }) => text);
  for (const markdown of [light, heavy]) {
    expect(markdown).toMatch(/<untrusted-web-content.*\n# Widgets/);
    expect(markdown).toContain(`[the API](${site.url}/api)`);
    expect(markdown).toContain("```js\na_b * 2 < 3\n  next()\n```");
    expect(markdown).toContain("| Key | Size |\n| --- | --- |\n| café | 1 |");
    expect(markdown).not.toMatch(/track|Home/);
  }
  expect(paper).toContain("[Page 1]\nHello on paper");
  expect(torn).toContain("its pdf could not be read");
  expect(t.model.last.raw).toContain(PNG);
  expect(app).toContain("may need JavaScript");
  expect(gzip).toContain("incorrect header check");
  expect(zip).toContain("binary file (application/zip");
  expect(busy).toMatch(/HTTP 429 Too Many Requests. Retry after 7 s.*Slow down/s);
});

test("a site may send headers as long as a browser takes", async () => {
  const headers = { "content-security-policy": "a".repeat(100_000) };
  const site = await startSite({ "/": { headers, type: "text/plain", body: "Behind the headers" } });
  const t = await setup({ args: UNGATED, script: [load, call("web_fetch", { url: site.url }), say("ok")] });
  await t.print("go");
  expect(t.model.last.results.at(-1)?.text).toContain("Behind the headers");
});

test("the gate judges each host, a prompt goes to the reader, and parts come from the cache", async () => {
  const other = await startSite({});
  const site = await startSite({
    "/long": { type: "text/markdown", body: `${"x".repeat(40_000)}the tail` },
    "/json": { body: { n: 1 } },
    "/away": { status: 301, headers: { location: `http://localhost:${other.port}/` } },
  });
  const get = (path: string, more = {}) => call("web_fetch", { url: site.url + path, ...more });
  const t = await setup({
    settings: { permissions: { allow: ["WebFetch(domain:127.0.0.1)"] } },
    script: [
      load,
      get("/long"),
      get("/long", { offset: 40_000 }),
      get("/long", { offset: 40_000, prompt: "What is last?" }),
      get("/long", { offset: 40_000, prompt: "Again?" }),
      get("/json", { prompt: "What is n?" }),
      get("/away"),
      call("web_fetch", { url: `http://localhost:${other.port}/` }),
      say("ok"),
    ],
  });
  const reader = t.model.route(READER, [say("A tail."), fail(400, { message: "no such model" })]);
  await t.print("go");
  expect(t.model.last.results.slice(1).map(({ text }) => text)).toEqual([
    expect.stringContaining("[Characters 0 to 40000 of 40008. Call again with offset 40000 for more.]"),
    expect.stringContaining("\nthe tail\n"),
    expect.stringMatching(/Answered by claude-haiku.*\nA tail\./s),
    expect.stringMatching(/reader model failed.*no such model.*the tail/s),
    expect.stringContaining('{"n":1}'),
    expect.stringContaining(`redirects to http://localhost:${other.port}/`),
    expect.stringContaining("Permission denied"),
  ]);
  expect(site.requests.map(({ path }) => path)).toEqual(["/long", "/json", "/away"]);
  expect(other.requests).toEqual([]);
  expect(reader.requests).toHaveLength(2);
  expect(reader.last.body).not.toHaveProperty("temperature");
  expect(reader.last.tools).toEqual([]);
});

test("one deadline covers a stalled site and a stalled reader", async () => {
  const site = await startSite({
    "/stall": (_request, response) => void response.write("<p>and"),
    "/text": { type: "text/plain", body: "the page" },
  });
  const fetches = ["/stall", "/text"].map((path) => call("web_fetch", { url: site.url + path, prompt: "?" }));
  const settings = { webFetch: { timeoutSeconds: 1 } };
  const t = await setup({ args: UNGATED, settings, script: [load] });
  const reader = t.model.route(READER, [hold()]);
  // On a busy machine the download alone can use up the time.
  const untilRead = (): Step => {
    if (reader.requests.length > 0) return say("ok");
    t.model.script(untilRead);
    return calls(...fetches);
  };
  t.model.script(untilRead);
  await t.print("go");
  expect(t.model.last.results.slice(-2)).toMatchObject([
    { isError: true, text: expect.stringContaining("timed out after 1 s") },
    { isError: false, text: expect.stringMatching(/timed out after 1 s.*the page/s) },
  ]);
});

test("https goes through the proxy's tunnel, where the certificate is still checked", async () => {
  const t = await setup({ args: UNGATED });
  // The `openssl` beside a fetched Node has been moved, and no longer finds its default configuration.
  t.write({ "req.cnf": "[req]\ndistinguished_name = names\n[names]\n" });
  const request = "req -config req.cnf -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem";
  execFileSync("openssl", request.split(" "), { cwd: t.project, stdio: "pipe" });
  const site = createSecureServer({ key: t.read("key.pem"), cert: t.read("cert.pem") }, (_request, response) =>
    response.setHeader("content-type", "text/plain").end("through the tunnel"),
  );
  const tunnels: unknown[] = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    tunnels.push([url, headers["proxy-authorization"]]);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    site.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const { port } = proxy.address() as AddressInfo;
  const hosts = [`localhost:${port}`, `127.0.0.1:${port}`];
  t.model.script(load, ...hosts.map((host) => call("web_fetch", { url: `https://${host}/` })), say("ok"));
  const env = { HTTPS_PROXY: `http://me:pw@127.0.0.1:${port}`, NODE_EXTRA_CA_CERTS: t.path("cert.pem") };
  await t.print("go", { env });
  expect(t.model.last.results.slice(1)).toMatchObject([
    { isError: false, text: expect.stringContaining("through the tunnel") },
    { isError: true, text: expect.stringContaining("does not match certificate") },
  ]);
  expect(tunnels).toEqual(hosts.map((host) => [host, `Basic ${btoa("me:pw")}`]));
});

test("Esc ends a fetch", async () => {
  let closed = false;
  const site = await startSite({ "/": (_request, response) => void response.on("close", () => (closed = true)) });
  const t = await setup({ args: UNGATED, script: [load, call("web_fetch", { url: site.url })] });
  const terminal = await t.terminal();
  await terminal.submit("go");
  await until(() => site.requests.length > 0);
  await terminal.press("escape");
  await terminal.waitFor("interrupted");
  await until(() => closed);
});
