import { getShellConfig } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { plainLine } from "#core/safe-text";
import { STATUS_LINE } from "./settings.ts";
import { statusInput } from "./status-input.ts";
import { styledLine } from "./styled-line.ts";

export interface StatusLine {
  /** The last output, if there is any. The command runs again soon if one of `inputs` differs from the last call's. */
  lines(inputs: readonly unknown[]): readonly string[] | undefined;
  dispose(): void;
}

const GAP_MS = 300;
const TIMEOUT_MS = 5000;
const MAX_BYTES = 64 * 1024;
const MAX_LINES = 5;
const MAX_PADDING = 40;

/** Runs the user's `statusLine` command: never in a frame, and never twice at once. */
export function createStatusLine(core: Core, tui: TUI): StatusLine {
  const { host, family, session } = core;
  const ended = new AbortController();
  let output: string[] | undefined;
  let seen: readonly unknown[] = [];
  let timer: NodeJS.Timeout | undefined;
  let phase: "idle" | "busy" | "stale" = "idle";
  let hasWarned = false;

  function request(delay: number): void {
    clearTimeout(timer);
    phase = "busy";
    timer = setTimeout(() => void refresh(), delay).unref();
  }

  async function refresh(): Promise<void> {
    const setting = family.settings.get(STATUS_LINE);
    const before = output?.join("\n");
    phase = "busy";
    output = setting?.command.trim() ? await run(setting.command, setting.padding).catch(failed) : undefined;
    settle(setting?.refreshInterval);
    if (!ended.signal.aborted && output?.join("\n") !== before) tui.requestRender();
  }

  function settle(everySeconds: number | undefined): void {
    if (ended.signal.aborted) return;
    if (phase === "stale") request(GAP_MS);
    else {
      phase = "idle";
      const wait = everySeconds && Math.min(86_400, Math.max(1, everySeconds)) * 1000;
      if (wait) timer = setTimeout(() => void refresh(), wait).unref();
    }
  }

  async function run(command: string, padding = 0): Promise<string[] | undefined> {
    const ctx = family.mainContext();
    if (!ctx) return undefined;
    const { shell, args } = getShellConfig();
    const size = { COLUMNS: String(tui.terminal.columns), LINES: String(tui.terminal.rows) };
    const { code, stdout, stderr, stopped } = await host.processes.run(shell, [...args, command], {
      cwd: session.cwd(),
      env: { ...family.env(), ...size, CLAUDE_PROJECT_DIR: family.project().cwd },
      input: `${JSON.stringify(statusInput(core, ctx))}\n`,
      signal: ended.signal,
      timeoutMs: TIMEOUT_MS,
      maxOutputBytes: MAX_BYTES,
    });
    if (stopped === "timeout") throw new Error(`it took more than ${TIMEOUT_MS / 1000} s`);
    const lines = stdout
      .toString()
      .split(/\r?\n/)
      .filter((line) => plainLine(line));
    // Scripts often end on a test that fails, after printing all that they meant to.
    if (lines.length === 0 && code !== 0)
      throw new Error(plainLine(stderr.toString()).slice(0, 200) || `exit code ${code}`);
    const pad = " ".repeat(Math.min(padding, MAX_PADDING));
    return lines.length > 0 ? lines.slice(0, MAX_LINES).map((line) => pad + styledLine(line, host.env)) : undefined;
  }

  function failed(error: unknown): undefined {
    if (hasWarned || ended.signal.aborted) return;
    hasWarned = true;
    family.warn(`The statusLine command failed (${errorMessage(error)}). Correct or remove that setting.`);
  }

  return {
    lines(inputs) {
      // Trust is settled only once the session has started.
      if (session.notReady()) return undefined;
      if (inputs.some((input, index) => input !== seen[index])) {
        if (phase === "idle") request(seen.length === 0 ? 0 : GAP_MS);
        else phase = "stale";
      }
      seen = inputs;
      return output;
    },
    dispose() {
      clearTimeout(timer);
      ended.abort();
    },
  };
}
