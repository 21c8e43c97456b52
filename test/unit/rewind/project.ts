import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { createFamily } from "#core/family";
import { createHost } from "#core/host";
import { parseShell } from "#core/shell/parse";
import { lastRewind } from "../../../extensions/rewind/history.ts";
import { journalFile, readJournal, storeFolder } from "../../../extensions/rewind/journal.ts";
import { planUndo } from "../../../extensions/rewind/plan.ts";
import { restore } from "../../../extensions/rewind/restore.ts";
import { limitsOf } from "../../../extensions/rewind/settings.ts";
import { openStore } from "../../../extensions/rewind/store.ts";
import { createTracker } from "../../../extensions/rewind/tracker.ts";

export const GIT = {
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

export function put(file: string, text: string) {
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

export function project(files: Record<string, string> = {}) {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "onecode-rewind-")));
  onTestFinished(() => fs.rmSync(home, { recursive: true, force: true }));
  const cwd = join(home, "project");
  const at = (path: string) => join(cwd, path);
  fs.mkdirSync(cwd);
  for (const [path, text] of Object.entries(files)) put(at(path), text);
  const installation = { version: "0", piVersion: "0", root: home, bundle: home };
  const env = { HOME: home, PATH: process.env.PATH, ONECODE_MANAGED_SETTINGS_DIR: home };
  const host = createHost({ installation, options: { mode: "print" }, env, cwd });
  const warnings: string[] = [];
  const family = createFamily({ ...host, frontend: { ...host.frontend, tell: (text) => void warnings.push(text) } });
  const journal = journalFile(host, family.project(), "one");
  const tracker = createTracker(family, journal);
  const store = openStore(storeFolder(host.paths.state), limitsOf(family.settings));
  const history = () => ({
    store,
    journal,
    root: cwd,
    prompts: [],
    uncoveredUntil: 0,
    cutOffAt: 0,
    records: readJournal(journal),
  });
  const plan = () => planUndo(store, history().records);
  const line = (text: string) => parseShell(text, { cwd, home });
  /** Runs a line in a real shell. */
  const sh = (text: string) =>
    execFileSync("bash", ["-c", text], { cwd, env: { ...env, ...GIT }, encoding: "utf8", stdio: "pipe" });
  return {
    ...{ home, line, sh, cwd, at, host, store, journal, history, plan, warnings, tracker },
    run(text: string) {
      return this.command(() => sh(text), text);
    },
    read: (path: string) => fs.readFileSync(at(path), "utf8"),
    async command(work: () => void, text = "a-program") {
      const finish = await tracker.watchCommand(cwd, line(text));
      work();
      await finish?.();
      await tracker.catchUp();
    },
    rewind: (overwrite = false, planned = plan()) => restore(history(), { kind: "rewind", plan: planned, overwrite }),
    redo() {
      const rewind = lastRewind(history());
      return restore(history(), { kind: "redo", plan: planUndo(store, rewind ? [rewind] : []), overwrite: false });
    },
  };
}

export function contents(folder: string): unknown[] {
  return fs.readdirSync(folder).map((name) => {
    const [path, stats] = [join(folder, name), fs.lstatSync(join(folder, name))];
    const body = stats.isDirectory()
      ? contents(path)
      : stats.isFile()
        ? fs.readFileSync(path, "hex")
        : fs.readlinkSync(path);
    return [name, stats.mode, body];
  });
}
