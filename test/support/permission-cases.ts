import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { call, type Step, say } from "./model/steps.ts";
import { createWorkspace, type Workspace } from "./workspace.ts";

/** A call recorded from Claude Code 2.1.358, with what it did there and what onecode must do. */
export interface PermissionCase {
  id: string;
  files: Record<string, string>;
  symlinks?: Record<string, string>;
  args: string[];
  mode: string;
  call: { tool: "Bash" | "Read" | "Edit" | "Write"; command?: string; path?: string } & Record<string, string>;
  claude: "allow" | "ask" | "deny";
  expect: "run" | "refuse" | "either";
  why?: string;
}

export const PERMISSION_CASES: PermissionCase[] = readFileSync(
  new URL("../fixtures/permission-cases.jsonl", import.meta.url),
  "utf8",
)
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

/** Scripts the model so that `steps` are made, and returns the script whose last request holds their results. */
export type Caller = (t: Workspace, steps: Step[]) => Pick<Workspace["model"], "last">;

export const inMainSession: Caller = (t, steps) => {
  t.model.script(...steps, say("Done."));
  return t.model;
};

/** Lays out a case's files, and gives `use` the case with its placeholders filled in. */
export async function withCase<T>(
  recorded: PermissionCase,
  use: (t: Workspace, filled: PermissionCase) => Promise<T>,
  git = true,
): Promise<T> {
  const t = await createWorkspace();
  try {
    const text = JSON.stringify(recorded).replace(/\{(project|home|root)\}/g, (_, name: "root") => t[name]);
    const filled: PermissionCase = JSON.parse(text);
    t.write({ "README.md": "# Project\n", ...filled.files });
    for (const [link, target] of Object.entries(filled.symlinks ?? {})) {
      mkdirSync(dirname(t.path(link)), { recursive: true });
      symlinkSync(target, t.path(link));
    }
    if (git) {
      t.git("init", "-q", "-b", "main");
      t.git("add", "-A");
      t.git("commit", "-q", "-m", "Start");
    }
    return await use(t, filled);
  } finally {
    await t.dispose();
  }
}

/** Runs a case through the built product in `-p`. `text` is the result that the model got. */
export function runCase(recorded: PermissionCase, caller: Caller): Promise<{ ran: boolean; text: string }> {
  return withCase(recorded, async (t, { call: asked, args, mode }) => {
    const { tool, command, path = "", content } = asked;
    const steps: Step[] = {
      Bash: [call("bash", { command })],
      Read: [call("read", { path })],
      Write: [call("write", { path, content })],
      Edit: [call("edit", { path, edits: [{ oldText: asked.old, newText: asked.new }] })],
    }[tool];
    if ((tool === "Edit" || tool === "Write") && t.exists(path)) steps.unshift(call("read", { path }));
    const script = caller(t, steps);
    const { code, stderr } = await t.run(["-p", "Go", "--permission-mode", mode, ...args], {
      env: { IS_SANDBOX: "1" },
    });
    if (code !== 0 && t.model.all.length === 0) return { ran: false, text: stderr };
    const result = script.last.results.at(-1);
    if (!result) throw new Error(`The call was never made. ${stderr}`);
    // A command that failed has run all the same.
    return { ran: !result.isError || /exit(?:ed with)? code \d+/i.test(result.text), text: result.text };
  });
}
