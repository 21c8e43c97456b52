import type { ProjectTrustContext } from "@earendil-works/pi-coding-agent";
import { piResources } from "#core/config/pi-resources";
import { openSettings, type Settings } from "#core/config/settings";
import { type TrustItem, type TrustSource, trustItems } from "#core/config/trust";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { Family } from "#core/family";
import { type Project, projectAt } from "#core/project";
import type { ChoiceSpec } from "#ui/choice";
import type { TrustAnswer } from "./trust-dialog.ts";

export interface ProjectTrust {
  /** Everything that the project would switch on, trusted or not. */
  items(): TrustItem[];
  /** Asks about whatever is not trusted, even if the user declined it before. */
  review(): Promise<void>;
}

type Ask = (spec: ChoiceSpec<TrustAnswer>) => Promise<TrustAnswer | undefined>;

/** The one trust dialog. Install it before any feature whose start step depends on trust: start steps run in order. */
export function installTrust(
  { pi, host, family, session, profile }: Core,
  sources: readonly TrustSource[],
): ProjectTrust {
  const itemsOf = (project: Project, settings: Settings): TrustItem[] =>
    trustItems(sources, { host, project, layers: settings.layers() });
  const untrusted = (project: Project, items: TrustItem[]): TrustItem[] =>
    items.filter((item) => !family.trust.isTrusted(project, item));
  const items = (): TrustItem[] => itemsOf(family.project(), family.settings);

  const inSession: Ask = async (spec) => {
    const { choiceDialog } = await import("#ui/choice");
    const outcome = await family.dialogs.ask(choiceDialog(spec));
    return outcome.status === "answered" ? outcome.answer.value : undefined;
  };

  if (profile.kind === "main") {
    // pi asks this before there is a session, and only if it has files of its own to load. The rest is asked with it.
    pi.on("project_trust", async ({ cwd }, ctx) => {
      try {
        const project = projectAt(cwd);
        const pending = untrusted(project, itemsOf(project, await openSettings(host, project, family.trust)));
        if (ctx.hasUI) await settle(family, project, pending, (spec) => beforeSession(ctx, spec));
        return { trusted: untrusted(project, piResources({ host, project, layers: [] })).length > 0 ? "no" : "yes" };
      } catch (error) {
        // After a throw pi would decide for itself.
        family.warn(`The project is not trusted, because its files could not be reviewed: ${errorMessage(error)}`);
        return { trusted: "no" };
      }
    });

    session.onStart(async (ctx) => {
      await family.settings.settleOwnership();
      if (host.options.trustProject !== undefined) return;
      const pending = untrusted(family.project(), items()).filter((item) => !family.trust.wasDeclined(item));
      if (pending.length === 0) return;
      // An RPC host cannot answer yet: pi reads its input only once the session has started.
      if (ctx.mode === "tui") return settle(family, family.project(), pending, inSession);
      const kinds = [...new Set(pending.map(({ kind }) => kind))].join(", ");
      family.warn(
        `This project is not trusted, so these are ignored: ${kinds}. Pass --approve, or run onecode here in a terminal.`,
      );
    });
  }

  return { items, review: () => settle(family, family.project(), untrusted(family.project(), items()), inSession) };
}

async function settle(family: Family, project: Project, pending: TrustItem[], ask: Ask): Promise<void> {
  if (pending.length === 0) return;
  const { trustQuestion } = await import("./trust-dialog.ts");
  const answer = await ask(trustQuestion(family.host, project, pending));
  if (answer !== "run" && answer !== "always") return family.trust.decline(pending);
  await family.trust.approve(project, pending, answer).catch((error) => {
    family.warn(`The project is trusted for this run only, because that could not be saved: ${errorMessage(error)}`);
  });
  family.settings.reload();
}

/** pi's start-up selector opens on its first row, and a key typed ahead must not trust anything. */
async function beforeSession(ctx: ProjectTrustContext, spec: ChoiceSpec<TrustAnswer>): Promise<TrustAnswer> {
  const { chooseBySelect } = await import("#ui/choice");
  return (await chooseBySelect({ ...spec, choices: spec.choices.toReversed() }, ctx.ui)).value;
}
