import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import type { PermissionMode } from "#core/host";
import { modelInUse } from "#core/models";
import { plainLine } from "#core/safe-text";
import { counted, formatCost, formatPercent, formatTokens } from "#ui/format";
import { definitions, type Page } from "#ui/pages";
import { factsOf, shownPath } from "../facts.ts";

export interface GateView {
  mode(): PermissionMode;
  /** Besides the starting directory. */
  directories(): readonly { readonly path: string }[];
}

export function statusPage({ pi, host, family, session }: Core, gate: GateView, ctx: ExtensionContext): Page {
  const { sessionManager } = ctx;
  const { context, cost } = factsOf(ctx);
  const model = modelInUse(ctx);
  const path = (absolute: string): string => shownPath(absolute, host.paths.home);
  const servers = new Set(pi.getAllTools().flatMap(({ name }) => /^mcp__(.+?)__/.exec(name)?.[1] ?? []));
  const running = family.jobs.list().filter(({ state }) => state.phase === "running").length;
  const filled = context?.tokens ?? undefined;
  const rows: [string, string | string[] | undefined | false][] = [
    ["Version", `onecode ${host.installation.version} (pi ${host.installation.piVersion})`],
    ["Session", sessionManager.getSessionId()],
    ["Name", sessionManager.getSessionName()],
    ["Saved", host.unsaved ? `no: ${host.unsaved}` : !sessionManager.getSessionFile() && "no"],
    ["Folder", [session.cwd(), ...gate.directories().map((added) => added.path)].map(path)],
    ["Mode", gate.mode()],
    ["Model", model ? `${model.provider}/${model.id}` : "none; /login adds a provider"],
    ["Effort", model?.reasoning && pi.getThinkingLevel()],
    [
      "Context",
      model &&
        context &&
        filled !== undefined &&
        `${formatTokens(filled)} of ${formatTokens(context.contextWindow)} tokens (${formatPercent(filled / context.contextWindow)})`,
    ],
    ["Cost", formatCost(cost)],
    ["MCP", [...servers].join(", ")],
    ["Background", running > 0 && `${counted(running, "task")} running`],
    ["Settings", family.settings.layers().map(({ file, broken }) => path(file) + (broken ? " (cannot be read)" : ""))],
  ];
  const texts = rows.map(([label, value]) => [label, [value || []].flat().map(plainLine).join("\n")] as const);
  return {
    name: "Status",
    draw: (paint, width) =>
      definitions(
        texts.filter(([, text]) => text).map(([label, text]) => [paint.fg("muted", label), text]),
        width,
      ),
  };
}
