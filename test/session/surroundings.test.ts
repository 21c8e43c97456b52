import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { call, say, setup, UNGATED } from "../support/index.ts";
import { startSite } from "../support/site.ts";

/** A proxy that leads every tunnel to the scripted model. */
async function startProxy(modelUrl: string) {
  const tunnels: unknown[] = [];
  const proxy = createServer().on("connect", ({ url }, socket) => {
    tunnels.push(url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const model = connect(Number(new URL(modelUrl).port), "127.0.0.1");
    for (const end of [socket, model]) end.on("error", () => undefined);
    socket.pipe(model).pipe(socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  return { address: `localhost:${(proxy.address() as AddressInfo).port}`, tunnels };
}

test("a request that a gateway redirects arrives whole", async () => {
  const t = await setup({ script: [say("Arrived.")] });
  const gateway = createServer(({ url }, response) => response.writeHead(307, { location: t.model.url + url }).end());
  await once(gateway.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void gateway.close());
  const models = "~/.onecode/agent/models.json";
  const address = `http://127.0.0.1:${(gateway.address() as AddressInfo).port}`;
  t.write({ [models]: t.read(models).replaceAll(t.model.url, address) });
  expect(await t.print("Grüße, 世界 🙂")).toMatchObject({ code: 0, stdout: "Arrived.\n" });
  expect(t.model.last.raw).toContain("Grüße, 世界 🙂");
});

test("a proxy without a scheme is used, but not for loopback, and an unusable one fails only what needs it", async () => {
  const t = await setup({ script: [say("Direct."), say("Direct."), say("Proxied.")] });
  const { address, tunnels } = await startProxy(t.model.url);
  const unusable = { http_proxy: "ftp://me:secret@", https_proxy: "not a proxy" };
  for (const env of [{ HTTP_PROXY: address, https_proxy: address }, unusable]) {
    expect(await t.print("Go", { env })).toMatchObject({ code: 0, stdout: "Direct.\n", stderr: "" });
  }
  expect(tunnels).toEqual([]);

  const models = "~/.onecode/agent/models.json";
  t.write({ [models]: t.read(models).replaceAll(t.model.url, "http://model.invalid") });
  expect(await t.print("Go", { env: { http_proxy: address } })).toMatchObject({ code: 0, stdout: "Proxied.\n" });
  expect(tunnels).toEqual(["model.invalid:80"]);
  const { code, stderr } = await t.print("Go", { env: unusable });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^onecode: .*http_proxy is not a usable proxy.*\n$/)]);
  expect(stderr).not.toContain("secret");
});

test("a crash prints no source, and native Windows is told to use WSL", async () => {
  const t = await setup({
    files: {
      "crash.cjs": `Object.defineProperty(process, "title", { set() { /* ${"source ".repeat(999)} */ throw new Error("broken"); } });`,
      "windows.cjs": 'Object.defineProperty(process, "platform", { value: "win32" });',
    },
  });
  const preloading = (file: string) => ({ env: { NODE_OPTIONS: `--require ${t.path(file)}` } });
  const { code, stderr } = await t.run(["doctor"], preloading("crash.cjs"));
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^onecode crashed: Error: broken\n +at /)]);
  expect(stderr).not.toContain("source");
  for (const args of [["doctor"], ["-p", "Go"]]) {
    expect(await t.run(args, preloading("windows.cjs"))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Use WSL"),
    });
  }
});

test("a project whose path is longer than a file name keeps its own sessions, memory and checkpoints", async () => {
  const deep = `${"漢".repeat(70)}/${"d".repeat(200)}`;
  const remember = ({ text, system }: { text: string; system: string }) =>
    call("write", { path: `${/\/\S+\/memory\b/.exec(system + text)?.[0]}/note.md`, content: "x" });
  const t = await setup({
    files: { [`${deep}/a/x`]: "", [`${deep}/b/x`]: "" },
    script: [call("bash", { command: "echo new > x" }), remember, say("One."), say("Two."), say("Three.")],
  });
  const [a, b] = [{ cwd: t.path(`${deep}/a`) }, { cwd: t.path(`${deep}/b`) }];
  expect(await t.print("First in a", { ...a, args: UNGATED })).toMatchObject({ code: 0, stderr: "" });
  expect(t.model.last.results.filter(({ isError }) => isError)).toEqual([]);
  await t.print("First in b", b);
  await t.print("Again", { ...a, args: ["-c"] });
  expect(t.model.last.text).toContain("First in a");
  expect(t.model.last.text).not.toContain("First in b");
  expect(await t.run(["rewind", "--list"], a)).toMatchObject({
    stderr: "",
    stdout: expect.stringContaining("First in a"),
  });
});

test("a page that nests thousands deep comes as plain text", async () => {
  const body = `<script>hidden()</script>${"<div>".repeat(5000)}Deep <b>down</b> &amp; out${"</div>".repeat(5000)}`;
  const site = await startSite({ "/": { body } });
  const script = [
    call("tool_search", { query: "select:web_fetch" }),
    call("web_fetch", { url: site.url }),
    say("Done."),
  ];
  const t = await setup({ args: UNGATED, script });
  await t.print("Go");
  expect(t.model.last.results.at(-1)).toMatchObject({
    isError: false,
    text: expect.stringContaining("\nDeep down & out\n"),
  });
  expect(t.model.last.text).not.toContain("hidden()");
});
