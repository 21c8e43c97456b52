import type { ExtensionContext, ReadonlyFooterDataProvider, Theme } from "@earendil-works/pi-coding-agent";
import type { Component, TUI } from "@earendil-works/pi-tui";
import type { Core } from "#core/core";
import { git } from "#core/git";
import { modelInUse } from "#core/models";
import { plainLine } from "#core/safe-text";
import { cached } from "#ui/cached";
import { shownPath, watchFacts } from "./facts.ts";
import { type FooterView, footerLines } from "./footer-lines.ts";
import { createStatusLine } from "./status-line.ts";
import { styledLine } from "./styled-line.ts";

/** The key under which the gate publishes the permission mode. */
const MODE_STATUS = "mode";

/** Gathers a few cheap facts in every frame, and lays them out again only when one has changed. */
export function footer(
  core: Core,
  tui: TUI,
  theme: Theme,
  data: ReadonlyFooterDataProvider,
): Component & { dispose(): void } {
  const { host, family, session, pi } = core;
  const facts = watchFacts();
  const statusLine = createStatusLine(core, tui);
  const branch = watchBranch(core, data, tui);
  let shown: { key: string; view: FooterView } | undefined;
  const drawn = cached((width) => (shown ? footerLines(shown.view, theme, width) : []));

  function viewOf(ctx: ExtensionContext): FooterView {
    const model = modelInUse(ctx);
    const known = facts(ctx);
    const percent = model && known.context?.percent;
    const statuses = data.getExtensionStatuses();
    const others = [...statuses].filter(([key]) => key !== MODE_STATUS).sort(([a], [b]) => (a < b ? -1 : 1));
    const mode = statuses.get(MODE_STATUS);
    const effort = model?.reasoning ? pi.getThinkingLevel() : undefined;
    const now = branch(ctx);
    return {
      folder: shownPath(session.cwd(), host.paths.home),
      branch: now && plainLine(now),
      model: model ? plainLine(model.id) : "no model",
      effort,
      mode,
      statuses: others.map(([, text]) => styledLine(text, host.env)).filter(Boolean),
      context: typeof percent === "number" ? percent / 100 : undefined,
      cost: known.cost,
      cacheHits: known.cacheHits,
      custom: statusLine.lines([known, mode, effort, now, session.cwd(), tui.terminal.columns]),
    };
  }

  return {
    render(width) {
      const ctx = family.mainContext();
      if (ctx) {
        const view = viewOf(ctx);
        const key = JSON.stringify(view);
        if (key !== shown?.key) drawn.invalidate();
        shown = { key, view };
      }
      return drawn.render(width);
    },
    invalidate: () => drawn.invalidate(),
    dispose: statusLine.dispose,
  };
}

/** pi watches the branch of the folder that it started in. That of a worktree is asked for after each stored entry. */
function watchBranch(
  core: Core,
  data: ReadonlyFooterDataProvider,
  tui: TUI,
): (ctx: ExtensionContext) => string | undefined {
  let asked: string | undefined;
  let branch: string | undefined;
  return (ctx) => {
    const cwd = core.session.cwd();
    if (cwd === ctx.cwd) return data.getGitBranch() ?? undefined;
    const key = `${cwd} ${ctx.sessionManager.getLeafId()}`;
    if (key !== asked) {
      asked = key;
      void git(core.host, ["branch", "--show-current"], { cwd }).then(({ stdout }) => {
        branch = stdout.trim() || undefined;
        tui.requestRender();
      });
    }
    return branch;
  };
}
