import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { call, hold, isAlive, REPOSITORY, say, setup, UNGATED, until, type Workspace } from "../support/index.ts";

const PLATFORM = `${process.platform}-${process.arch}`;
const FETCHED = `~/.cache/onecode/node-24-${PLATFORM}`;
const REQUIRES = "onecode requires Node >= 22.19";

/** A program that answers as a Node of that version would, and otherwise says that it was chosen. */
const fakeNode = (version: string, name: string) =>
  `#!/bin/sh\nif [ "$1" = --version ]; then echo v${version}; else echo "${name} $2"; fi\n`;

/** The real Node, claiming to be an old one. The option is not inherited, so a child sees the truth. */
const oldNode = (version = "20.11.0") => [
  process.execPath,
  "--import",
  `data:text/javascript,Object.defineProperty(process.versions,"node",{value:"${version}"})`,
];

/** A copy of the launcher on an old Node, with nothing on `PATH` but what fetching needs, and a registry on loopback. */
async function oldMachine({ files = {}, env = {}, version = undefined as string | undefined } = {}) {
  const command: string[] = [];
  const t = await setup({ files, command });
  const copy = join(t.root, "onecode");
  for (const path of ["package.json", "bin/onecode.cjs", "bin/launcher"]) {
    fs.cpSync(join(REPOSITORY, path), join(copy, path), { recursive: true });
  }
  command.push(...oldNode(version), join(copy, "bin/onecode.cjs"));
  for (const tool of ["npm", "tar", "gzip", "mkdir", "cp"]) {
    fs.symlinkSync(execFileSync("which", [tool], { encoding: "utf8" }).trim(), join(t.root, "bin", tool));
  }
  if (!t.exists("../bin/node")) fs.symlinkSync(process.execPath, join(t.root, "bin/node"));

  t.write({
    "../package/bin/node": fakeNode("24.0.0", "npm"),
    "../package/package.json": { name: "node-test", version: "24.0.0" },
  });
  const tarball = execFileSync("tar", ["-cz", "package"], { cwd: t.root });
  const pin = (bytes: Buffer) => {
    const pinned = { spec: "node-test@24.0.0", integrity: `sha512-${hash("sha512", bytes, "base64")}` };
    t.write({ [join(copy, "bin/launcher/node-packages.json")]: { [PLATFORM]: pinned } });
  };
  pin(tarball);
  const registry = await startRegistry(tarball);
  const elsewhere = { N_PREFIX: t.root, HOMEBREW_PREFIX: t.root, ONECODE_NO_NODE_DOWNLOAD: undefined };
  const npm = { npm_config_registry: registry.url, npm_config_update_notifier: "false" };
  Object.assign(t.env, { PATH: join(t.root, "bin") }, elsewhere, npm, env);
  return { ...t, registry, pin };
}

async function startRegistry(tarball: Buffer) {
  const registry = { url: "", downloads: 0, state: "up" as "up" | "stalled" | "empty" };
  const server = createServer(({ url = "" }, response) => {
    if (registry.state === "empty") return response.writeHead(404).end("{}");
    if (url.endsWith(".tgz")) {
      registry.downloads++;
      return registry.state === "up" && response.end(tarball);
    }
    const release = { name: "node-test", version: "24.0.0", dist: { tarball: `${registry.url}/node-test.tgz` } };
    response.end(JSON.stringify({ name: "node-test", versions: { "24.0.0": release } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  registry.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return registry;
}

const cached = (t: Pick<Workspace, "path">) => fs.readdirSync(dirname(t.path(FETCHED)));

test("--version needs neither a new Node nor the bundle", async () => {
  const t = await oldMachine();
  expect(await t.run(["--version"])).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.stringMatching(/^onecode \d.* \(pi \d.*\)\n$/),
  });
});

test.for([
  [["--verbose", "-v"], true],
  [["-p", "--", "--version"], false],
  [["mcp", "add", "docker", "-v"], false],
] as const)("%j asks for the version: %s", async ([args, asks]) => {
  const t = await oldMachine({ env: { ONECODE_NO_NODE_DOWNLOAD: "1" } });
  expect((await t.run([...args])).stdout.startsWith("onecode ")).toBe(asks);
});

test("takes ONECODE_NODE, then PATH, then the newest that a version manager has", async () => {
  const files = {
    "~/chosen/node": fakeNode("22.19.0", "chosen"),
    "~/later/node": fakeNode("24.1.0", "path"),
    "../bin/node": fakeNode("22.18.0", "old"),
    node: fakeNode("24.0.0", "project"),
    "~/.nvm/versions/node/v9.11.2/bin/node": fakeNode("9.11.2", "nvm 9"),
    "~/.nvm/versions/node/v22.20.0/bin/node": fakeNode("22.20.0", "nvm 22"),
    "~/.nvm/versions/node/v24.2.0/bin/node": fakeNode("24.2.0", "nvm 24"),
    "~/.local/share/fnm/node-versions/v24.0.0/installation/bin/node": fakeNode("24.0.0", "fnm"),
  };
  const t = await oldMachine({ files });
  const chosen = async (env: Record<string, string>) => (await t.run(["x"], { env })).stdout;
  const PATH = `${t.env.PATH}:${t.path("~/later")}`;
  expect(await chosen({ PATH, ONECODE_NODE: t.path("~/chosen/node") })).toBe("chosen x\n");
  expect(await chosen({ PATH })).toBe("path x\n");
  expect(await chosen({ PATH: `.:${t.env.PATH}` })).toBe("nvm 24 x\n");
  expect(await chosen({ NVM_DIR: t.root })).toBe("fnm x\n");
});

test.for([
  [{ env: { ONECODE_NO_NODE_DOWNLOAD: "1" } }, "ONECODE_NO_NODE_DOWNLOAD is set"],
  [{ env: { ONECODE_NODE: "/no/such/node" } }, "/no/such/node, which does not run as Node"],
  [{ version: "12.22.9" }, "this is Node 12.22.9"],
] as const)("refuses with %j", async ([options, reason]) => {
  const t = await oldMachine(options);
  const { code, stderr } = await t.run(["x"]);
  expect(stderr).toContain(REQUIRES);
  expect(stderr).toContain(reason);
  expect([code, t.registry.downloads]).toEqual([1, 0]);
});

test("fetches from npm once, survives a race, and repairs a damaged cache", async () => {
  const t = await oldMachine();
  const first = await Promise.all([t.run(["a"]), t.run(["b"])]);
  expect(first.map(({ stdout }) => stdout)).toEqual(["npm a\n", "npm b\n"]);
  expect(first.map(({ stderr }) => stderr).join()).toContain("Fetching Node 24 from npm");
  expect(cached(t)).toEqual([`node-24-${PLATFORM}`]);
  expect(await t.run(["c"])).toMatchObject({ stdout: "npm c\n", stderr: "" });

  fs.rmSync(t.path(`${FETCHED}/bin/node`));
  expect((await t.run(["d"])).stdout).toBe("npm d\n");
});

test("a failed or tampered download is refused and leaves nothing", async () => {
  const t = await oldMachine();
  t.registry.state = "empty";
  expect(await t.run(["x"])).toMatchObject({ code: 1, stderr: expect.stringContaining(REQUIRES) });
  t.registry.state = "up";
  t.pin(Buffer.from("other bytes"));
  expect(await t.run(["x"])).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("pinned hash") });
  expect(cached(t)).toEqual([]);
});

test("an interrupted fetch does not break the next", async () => {
  const t = await oldMachine();
  t.registry.state = "stalled";
  const first = t.start(["x"]);
  await until(() => t.registry.downloads > 0);
  first.kill("SIGTERM");
  expect((await first.exited).signal).toBe("SIGTERM");
  t.registry.state = "up";
  expect((await t.run(["x"])).stdout).toBe("npm x\n");
  expect(cached(t)).toEqual([`node-24-${PLATFORM}`]);
});

test("prefers conda-forge, honours XDG_CACHE_HOME, and falls back to npm", async () => {
  const micromamba = '#!/bin/sh\necho "$@" > "$HOME/asked"; echo noise; mkdir -p "$5/bin" && cp "$HOME/node" "$5/bin"';
  const t = await oldMachine({ files: { "../bin/micromamba": micromamba, "~/node": fakeNode("24.0.0", "conda") } });
  expect((await t.run(["x"], { env: { XDG_CACHE_HOME: t.path("~/xdg") } })).stdout).toBe("conda x\n");
  expect(t.read("~/asked")).toContain("--override-channels -c conda-forge nodejs=24");
  expect([t.exists(`~/xdg/onecode/node-24-${PLATFORM}/bin/node`), t.exists("~/.cache")]).toEqual([true, false]);

  t.write({ "../bin/micromamba": "#!/bin/sh\nexit 1" });
  expect((await t.run(["x"])).stdout).toBe("npm x\n");
});

const handedOver = {
  command: [...oldNode(), join(REPOSITORY, "bin/onecode.cjs")],
  env: { ONECODE_NODE: process.execPath },
  args: UNGATED,
};

test("after a handover, commands see the user's own Node, and the exit status comes back", async () => {
  const script = [call("bash", { command: "node --version; echo [$ONECODE_LAUNCHER_PID]" }), say("Done.")];
  const t = await setup({ ...handedOver, script, files: { "../bin/node": fakeNode("20.11.0", "own") } });
  expect(await t.print("Go")).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(t.model.last.results[0]?.text.trim()).toBe("v20.11.0\n[]");
  expect((await t.print("The script has run out")).code).toBe(1);
});

test.for(["SIGTERM", "SIGKILL"] as const)("%s to the launcher ends the onecode behind it", async (signal) => {
  const held = hold(say("Never."));
  const t = await setup({ ...handedOver, script: [held] });
  const launcher = t.start(["-p", "Go"]);
  launcher.process.stdin.end();
  await held.reached;
  const child = Number(execFileSync("pgrep", ["-P", String(launcher.pid)]));
  expect(isAlive(child)).toBe(true);
  launcher.kill(signal);
  expect(await launcher.exited).toMatchObject(signal === "SIGTERM" ? { code: 143 } : { signal });
  await until(() => !isAlive(child));
});
