import type { ChoiceAsk } from "#core/ask";
import { piResources } from "#core/config/pi-resources";
import { openSettings, type Settings } from "#core/config/settings";
import { type TrustItem, type TrustSource, trustItems } from "#core/config/trust";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { Family } from "#core/family";
import { type Project, projectAt } from "#core/project";
import type { StartStep } from "#core/session";
import { askInPages, type TrustAnswer, trustQuestion } from "./trust-dialog.ts";

export interface ProjectTrust {
  /** Everything that the project would switch on, trusted or not. */
  items(): TrustItem[];
  /** Asks about whatever is not trusted, even if the user declined it before. */
  review(): Promise<void>;
  /** Asks about what is new, or says what is ignored. */
  readonly start: StartStep;
}

type Ask = (spec: ChoiceAsk<TrustAnswer>) => Promise<TrustAnswer | undefined>;

/** The one trust dialog. */
export function installTrust(
  { pi, host, family, profile, can, ask }: Core,
  sources: readonly TrustSource[],
): ProjectTrust {
  const itemsOf = (project: Project, settings: Settings): TrustItem[] =>
    trustItems(sources, { host, project, layers: settings.layers() });
  const untrusted = (project: Project, items: TrustItem[]): TrustItem[] =>
    items.filter((item) => !family.trust.isTrusted(project, item));
  const unanswered = (project: Project, items: TrustItem[]): TrustItem[] =>
    untrusted(project, items).filter((item) => !family.trust.wasDeclined(item));
  const items = (): TrustItem[] => itemsOf(family.project(), family.settings);

  const inSession: Ask = async (request) => {
    const outcome = await ask(request);
    return outcome.status === "answered" ? outcome.answer.value : undefined;
  };

  if (profile.kind === "main") {
    // pi asks this before it loads a project's files: ahead of each session, and of a reload.
    pi.on("project_trust", async ({ cwd }, ctx) => {
      if (host.options.trustProject !== undefined) return { trusted: host.options.trustProject ? "yes" : "no" };
      try {
        const project = projectAt(cwd);
        const resources = piResources({ host, project, layers: [] });
        // The session has the better dialog, so only what cannot wait for it brings the question forward,
        // and only where pi has dialogs before the session.
        if (ctx.hasUI && unanswered(project, resources).length > 0) {
          const all = itemsOf(project, await openSettings(host, project, family.trust));
          await settle(family, project, unanswered(project, all), (request) => askInPages(ctx, request, can.draw));
        }
        return { trusted: untrusted(project, resources).length > 0 ? "no" : "yes" };
      } catch (error) {
        // After a throw pi would decide for itself.
        family.warn(`The project is not trusted, because its files could not be reviewed: ${errorMessage(error)}`);
        return { trusted: "no" };
      }
    });
  }

  async function start(): Promise<void> {
    if (profile.kind !== "main") return;
    await family.settings.settleOwnership();
    if (host.options.trustProject !== undefined) return;
    const pending = unanswered(family.project(), items());
    if (pending.length === 0) return;
    if (can.ask("choice")) return settle(family, family.project(), pending, inSession);
    const kinds = [...new Set(pending.map(({ kind }) => kind))].join(", ");
    const remedy = can.reachUser ? "send /permissions trust" : "run onecode here in a terminal";
    const warning = `This project is not trusted, so these are ignored: ${kinds}. Pass --approve, or ${remedy}.`;
    family.warn(warning);
    host.frontend.untrusted?.(warning);
  }

  return {
    items,
    start,
    review: () => settle(family, family.project(), untrusted(family.project(), items()), inSession),
  };
}

async function settle(family: Family, project: Project, pending: TrustItem[], ask: Ask): Promise<void> {
  if (pending.length === 0) return;
  const answer = await ask(trustQuestion(family.host, project, pending));
  if (answer !== "run" && answer !== "always") return family.trust.decline(pending);
  await family.trust.approve(project, pending, answer).catch((error) => {
    family.warn(`The project is trusted for this run only, because that could not be saved: ${errorMessage(error)}`);
  });
  family.settings.reload();
}
