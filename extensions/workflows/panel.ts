import type { ExtensionUIContext, Theme } from "@earendil-works/pi-coding-agent";
import { getKeybindings, matchesKey } from "@earendil-works/pi-tui";
import type { DialogHost } from "#core/dialogs";
import { errorMessage } from "#core/errors";
import { jobStatus } from "#core/job-text";
import { plainLine } from "#core/safe-text";
import { jobMark } from "#ui/job-marks";
import { type Hint, keyLabel } from "#ui/key-hints";
import { wrap } from "#ui/layout";
import { List } from "#ui/list";
import { Pager } from "#ui/pager";
import { type Panel, showPanel } from "#ui/panel";
import type { Run } from "./runs.ts";

const TICK_MS = 500;

/** `save` returns what to tell the user. */
export function showRuns(ui: ExtensionUIContext, runs: readonly Run[], save: (run: Run) => string): Promise<void> {
  return showPanel(ui, (host) => runsPanel(host, runs, save));
}

function runsPanel({ tui, theme }: DialogHost<void>, runs: readonly Run[], save: (run: Run) => string): Panel {
  const list = new List(theme, { items: () => runs, label: (run) => runRow(run, theme) });
  const pages = {
    agents: new Pager(theme, { content: (width) => list.selected()?.job.view?.(width, theme) ?? [] }),
    log: new Pager(theme, {
      content: (width) => wrap(list.selected()?.job.log.tail().trimEnd() || "Nothing is logged yet.", width),
      follow: true,
    }),
  };
  const home = runs.length > 1 ? undefined : pages.agents;
  let page = home;
  let message = "";
  const ticker = setInterval(() => tui.requestRender(), TICK_MS).unref();

  function act(data: string, run: Run): boolean {
    const keys = getKeybindings();
    if (matchesKey(data, "ctrl+x")) void run.job.stop("user");
    else if (matchesKey(data, "ctrl+s")) message = save(run);
    else if (matchesKey(data, "ctrl+l")) page = page === pages.log ? pages.agents : pages.log;
    else if (!page && keys.matches(data, "tui.select.confirm")) page = pages.agents;
    else if (page !== home && (matchesKey(data, "left") || keys.matches(data, "tui.select.cancel"))) page = home;
    else return (page ?? list).handleInput(data);
    return true;
  }

  return {
    title() {
      const job = page && list.selected()?.job;
      return job
        ? `${plainLine(job.label)} · ${job.state.phase === "ended" ? job.state.result.status : jobStatus(job)}`
        : "Workflows";
    },
    hints() {
      const hints: Hint[] = page ? [] : [[keyLabel("tui.select.confirm"), "view"]];
      if (list.selected()?.job.state.phase !== "ended") hints.push(["ctrl+x", "stop"]);
      hints.push(["ctrl+l", page === pages.log ? "agents" : "log"], ["ctrl+s", "save"]);
      return hints;
    },
    isNested: () => page !== home,
    render(width, height) {
      const note = message ? wrap(theme.fg("warning", plainLine(message)), width).slice(0, 3) : [];
      page?.invalidate();
      return [...(page ?? list).render(width, height - note.length), ...note];
    },
    handleInput(data) {
      const run = list.selected();
      message = "";
      try {
        return run !== undefined && act(data, run);
      } catch (error) {
        message = errorMessage(error);
        return true;
      }
    },
    dispose: () => clearInterval(ticker),
  };
}

function runRow({ job }: Run, theme: Theme): string {
  return `${jobMark(theme, job)} ${plainLine(job.label)} ${theme.fg("dim", `${job.id} ${jobStatus(job)}`)}`;
}
