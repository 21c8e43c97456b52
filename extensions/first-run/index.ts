import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { looksLikeKey } from "#core/api-key";
import type { Core } from "#core/core";
import { attempt, errorMessage } from "#core/errors";
import { modelInUse } from "#core/models";
import type { PromptStep } from "#core/prompts";
import { createFile } from "#core/whole-file";
import type { SetupNeeds } from "./needs.ts";
import { connect, connectProvider, finish, isPromptFocused, welcome } from "./setup.ts";
import { keep } from "./typed.ts";

/** Asks for a provider's key. False if the user left, or went on to pi's login. */
export async function connectByKey(core: Core, ctx: ExtensionContext, id: string): Promise<boolean> {
  return (await connectProvider(core, ctx, { id })) === "connected";
}

/** The set-up for a start with no provider, and the one-time hint for a start with one. */
export function installFirstRun(core: Core, needs: SetupNeeds): { awaitModel?: PromptStep } {
  const { pi, host, family, session } = core;
  if (core.profile.kind !== "main") return {};
  const isAutomatic = core.can.draw && !host.env.ONECODE_NO_SETUP;
  const marker = join(host.paths.state, "first-run.json");
  let running: Promise<void> | undefined;
  let isSigningIn = false;
  let startedEmpty = false;

  function run(step: () => Promise<void>): Promise<void> {
    running ??= step()
      .catch((error) => family.warn(`The set-up stopped: ${errorMessage(error)} Run /setup to try again.`))
      .finally(() => {
        running = undefined;
      });
    return running;
  }
  function markWelcomed(): void {
    attempt(() => createFile(marker, '{"version":1}\n')); // It is there already, or the hint shows once more.
  }
  const setUp = (ctx: ExtensionContext, key?: string): Promise<void> =>
    run(async () => {
      const outcome = await connect(core, ctx, needs, key);
      isSigningIn = outcome === "signing-in";
      if (outcome === "connected") await finish(core, ctx, needs).then(markWelcomed);
    });

  pi.registerCommand("setup", {
    description: "Connect a model, and choose the starting mode",
    handler: async (_args, ctx) =>
      core.can.draw ? setUp(ctx) : family.tell("/setup works only in the terminal interface.", "error"),
  });
  // pi's login says nothing when it ends, but it selects a model.
  pi.on("model_select", (_event, ctx) => {
    if (startedEmpty) restoreEffort(core, ctx);
    startedEmpty = false;
    if (!isSigningIn) return;
    isSigningIn = false;
    void run(() => finish(core, ctx, needs).then(markWelcomed));
  });
  session.onStart((ctx) => {
    startedEmpty = !modelInUse(ctx) && pi.getThinkingLevel() === "off";
  });
  if (!isAutomatic) return {};

  session.onStart((ctx, { reason }) => {
    if (reason !== "startup") return;
    if (!modelInUse(ctx)) void setUp(ctx);
    else if (!existsSync(marker)) void run(() => welcome(core, needs).then(markWelcomed));
  });
  const awaitModel: PromptStep = async ({ text, isFromUser, ctx }) => {
    if (modelInUse(ctx) || !isFromUser) return undefined;
    if (looksLikeKey(text)) {
      void setUp(ctx, text.trim());
      return { kind: "done" };
    }
    // A prompt from the command line can arrive when the sign-in is already open.
    if (!isSigningIn || isPromptFocused(ctx)) await setUp(ctx);
    if (!family.mainContext()) return { kind: "done" };
    if (modelInUse(ctx)) return undefined;
    keep(ctx, text);
    return { kind: "done" };
  };
  return { awaitModel };
}

/** With no model pi turns thinking off and forgets `--effort`. Only a level in its settings would reach the first model. */
function restoreEffort({ pi, host }: Core, { model }: ExtensionContext): void {
  const { defaultThinkingLevel, modelThinkingLevels } = pi.getSettings();
  const isSet = defaultThinkingLevel ?? modelThinkingLevels?.[`${model?.provider}/${model?.id}`];
  const level = host.options.effort ?? (isSet ? undefined : "medium");
  if (level) pi.setThinkingLevel(level);
}
