import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FILE_VERSION, readJsonFile, readJsonValues, updateJsonFile } from "#core/config/json-file";
import type { Host } from "#core/host";
import { saveFile } from "#core/whole-file";
import { warn } from "./exit.ts";

/** pi settings that onecode starts with. Each is written once, and only if the user has not chosen. */
const SEEDS: Readonly<Record<string, unknown>> = {
  quietStartup: "header",
  tuiMode: "fullscreen",
  theme: "onecode-light/onecode",
};

/** pi holds a lock for milliseconds, except that of `auth.json` during a token refresh, which it takes over itself at 10 s. */
const LOCK_LIFE_MS = { auth: 10_000, other: 2000 };

/** Makes the state folder fit for pi, which takes a lock even to read. The host that it returns may lead to a copy. */
export async function openState(given: Host, { needsSessions = false } = {}): Promise<Host> {
  const unsaved = whyUnwritable(given.paths.agent);
  const host = unsaved ? { ...withThrowawayState(given, needsSessions), unsaved } : given;
  const { agent } = host.paths;
  fs.mkdirSync(agent, { recursive: true, mode: 0o700 });
  const locks = fs.readdirSync(agent).filter((name) => name.endsWith(".json.lock"));
  await Promise.all(locks.map((name) => recoverLock(join(agent, name))));
  return host;
}

/** `openState` for a run that would save something. The first one seeds pi's settings. */
export async function prepareState(given: Host, options?: { needsSessions: boolean }): Promise<Host> {
  const host = await openState(given, options);
  if (host.unsaved) {
    warn(`Nothing from this run is saved, because ${host.unsaved}. Set ONECODE_STATE_DIR to a writable folder.`);
  }
  // pi reports a settings file that cannot be read, and seeding waits for its repair.
  await seed(host.paths.agent).catch(() => undefined);
  return host;
}

async function seed(agent: string): Promise<void> {
  const marker = join(agent, "seeded.json");
  const { version, keys } = readJsonValues(marker);
  if (Number(version) > FILE_VERSION) return;
  const done = Array.isArray(keys) ? keys : [];
  const due = Object.keys(SEEDS).filter((key) => !done.includes(key));
  if (due.length === 0) return;
  const file = join(agent, "settings.json");
  const settings = readJsonFile(file);
  if (settings.status !== "ok" || due.some((key) => !(key in settings.value))) {
    await updateJsonFile(file, (current) =>
      due.filter((key) => !(key in current)).map((key) => ({ path: [key], value: SEEDS[key] })),
    );
  }
  saveFile(marker, `${JSON.stringify({ version: FILE_VERSION, keys: [...done, ...due] })}\n`);
}

/** Waits for a lock to be released, and removes one that nobody keeps fresh. pi would give up on it after 200 ms. */
async function recoverLock(lock: string): Promise<void> {
  const life = lock.endsWith("auth.json.lock") ? LOCK_LIFE_MS.auth : LOCK_LIFE_MS.other;
  const modified = (): number | undefined => fs.lstatSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  const first = modified();
  if (first === undefined) return;
  const expiry = Math.min(first, Date.now()) + life;
  if (expiry - Date.now() > LOCK_LIFE_MS.other) warn(`Waiting up to ${life / 1000} s for the lock ${lock}.`);
  while (modified() === first && Date.now() < expiry) await sleep(50);
  if (modified() === first) fs.rmSync(lock, { recursive: true, force: true });
}

/** A private copy of the state for this run, so that keys, settings and deny rules all still apply. */
function withThrowawayState(host: Host, needsSessions: boolean): Host {
  const state = fs.mkdtempSync(join(tmpdir(), "onecode-state-"));
  const agent = join(state, "agent");
  process.on("exit", () => fs.rmSync(state, { recursive: true, force: true }));
  mirror(host.paths.state, state, (name, depth) => {
    if (name === "agent" || name === "inbox" || name === "sessions") return "skip";
    return name === "projects" || depth === 1 ? "copy" : "link";
  });
  mirror(host.paths.agent, agent, (name, depth) => {
    if (name === "sessions") return needsSessions ? "copy" : "skip";
    return depth > 0 ? "copy" : "link";
  });
  return { ...host, paths: { ...host.paths, state, agent, inbox: join(state, "inbox") } };
}

type Treatment = (folderName: string, depth: number) => "copy" | "link" | "skip";

/** Copies the files of a folder, and treats its folders as told. */
function mirror(from: string, to: string, treat: Treatment, depth = 0): void {
  fs.mkdirSync(to, { recursive: true });
  if (!fs.existsSync(from) || !fs.statSync(from).isDirectory()) return;
  for (const name of fs.readdirSync(from).filter((each) => !each.endsWith(".lock"))) {
    const [source, target] = [join(from, name), join(to, name)];
    const stats = fs.statSync(source, { throwIfNoEntry: false });
    if (stats?.isFile()) {
      fs.writeFileSync(target, fs.readFileSync(source), { mode: 0o600 });
      fs.utimesSync(target, stats.atime, stats.mtime); // `--continue` goes by it.
    } else if (stats?.isDirectory()) {
      const treatment = treat(name, depth);
      if (treatment === "copy") mirror(source, target, treat, depth + 1);
      if (treatment === "link") fs.symlinkSync(source, target);
    }
  }
}

/** Why `folder` can neither be written nor created, or undefined if it can. Creates nothing. */
function whyUnwritable(folder: string): string | undefined {
  let nearest = folder;
  while (!fs.existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  try {
    fs.accessSync(nearest, fs.constants.W_OK);
    return fs.statSync(nearest).isDirectory() ? undefined : `${nearest} is not a folder`;
  } catch {
    return `${nearest} is read-only`;
  }
}
