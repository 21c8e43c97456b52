import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { createHost, type Host } from "#core/host";
import type { Env } from "#core/process";
import { themeArgs } from "../../../extensions/status/theme-args.ts";
import { bindSessions } from "../../frontends/bind.ts";
import { createTerminal } from "../../frontends/terminal.ts";
import { EXIT } from "../exit.ts";
import { type Prepared, runPi } from "../pi.ts";
import { prepareState } from "../state.ts";
import { installScriptedModel, MODEL_ARGS } from "./model.ts";
import { createPrinter } from "./printed.ts";
import { PROMPT, writeSample } from "./sample.ts";

/** What describes the terminal, and an administrator's settings. No key, proxy or folder of the user's gets in. */
const KEPT_VARIABLES =
  /^(?:TERM|COLOR|NO_COLOR|FORCE_COLOR|LANG|LC_|TMUX|KITTY_|WEZTERM_|ITERM_|GHOSTTY_|WT_|ONECODE_(?:DIALOG|MANAGED))/;

const FAREWELL = 'The demo is over, and its files are gone.\nRun "onecode" in a project of your own.\n';

/** The real agent with a scripted model, in a home and a project that end with the process. */
export async function runDemo({ installation, env: own }: Host): Promise<void> {
  const isTerminal = process.stdin.isTTY && process.stdout.isTTY;
  const home = realpathSync(mkdtempSync(join(tmpdir(), "onecode-demo-")));
  process.on("exit", () => {
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    if (isTerminal) process.stdout.write(FAREWELL);
  });
  process.on("SIGINT", () => process.exit(EXIT.SIGINT));
  const cwd = join(home, "split-the-bill");
  writeSample(cwd);
  process.chdir(cwd);
  const env = demoEnv(own, home);
  for (const name of Object.keys(own)) if (name !== "PATH") delete process.env[name];
  Object.assign(process.env, env);

  const frontend = isTerminal ? createTerminal(env) : createPrinter();
  const host = await prepareState({ ...createHost({ installation, options: {}, env, cwd }), frontend });
  const args = [...themeArgs(host), ...MODEL_ARGS, "--no-session", "--no-context-files"];
  const installMore = (pi: ExtensionAPI): void => {
    installScriptedModel(pi, { isTerminal, reset: () => writeSample(cwd) });
    if (isTerminal) installLabel(pi);
  };
  async function drive({ runtime }: Prepared): Promise<void> {
    await bindSessions(runtime, frontend, { mode: "print" });
    await runtime.session.prompt(PROMPT).finally(() => runtime.dispose());
  }
  await runPi(host, args, { installMore, drive: isTerminal ? undefined : drive });
}

function demoEnv(own: Env, home: string): Env {
  const temporary = join(home, "tmp");
  mkdirSync(temporary);
  return {
    ...Object.fromEntries(Object.entries(own).filter(([name]) => KEPT_VARIABLES.test(name))),
    HOME: home,
    TMPDIR: temporary,
    PATH: [dirname(process.execPath), own.PATH].filter(Boolean).join(delimiter),
    PI_OFFLINE: "1",
    ONECODE_NO_SETUP: "1",
    ONECODE_LOCAL_SERVERS: "none",
    ONECODE_NO_LSP: "1",
  };
}

/** Says on every screen that this is a demo, and types the first prompt. */
function installLabel(pi: ExtensionAPI): void {
  pi.on("session_start", (_event, { ui }) => {
    ui.setStatus("demo", ui.theme.fg("warning", "demo"));
    ui.notify(
      "This is a demo. The model is a script; the tools, permission prompts and questions are real, and work on a sample project that is deleted when you leave.\n\nPress Enter to send the prompt below.",
    );
    ui.setEditorText(PROMPT);
  });
}
