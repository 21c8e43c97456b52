import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { OpenQuestion } from "#core/approval";
import type { Core } from "#core/core";
import type { Result } from "#core/questions";
import { askSideModel, sideModelFor } from "#core/side-model";
import { type Complete, classify, MAX_REPLY_TOKENS, type Verdict } from "./classifier.ts";
import { callsIn, userHistory } from "./history.ts";
import { createLog, type Happening, wordsIn } from "./log.ts";
import { DEFAULT_TIMEOUT_S, readGuidance, TIMEOUT } from "./settings.ts";

/** In characters: about 30,000 tokens. */
const MAX_LOG = 120_000;

export interface JudgeNeeds {
  userAnswers(ctx: ExtensionContext): readonly Result[];
  /** The working directories besides the session's own. */
  directories(): readonly string[];
}

export type Judge = (question: OpenQuestion) => Promise<Verdict>;

/** The classifier of one session. A child is judged against the main session's user, never its parent's prompt. */
export function createJudge(core: Core, needs: JudgeNeeds): Judge {
  const { family, profile, session } = core;
  const log = createLog();

  function history(ctx: ExtensionContext): Happening[] {
    if (profile.kind === "main") return userHistory(ctx, needs.userAnswers(ctx), true);
    const main = family.mainContext();
    const said = main ? userHistory(main, needs.userAnswers(main), false) : [];
    return [...said, ...ctx.sessionManager.getBranch().flatMap(callsIn)];
  }

  return async ({ call: { id, name, input, accesses, ctx }, reason }) => {
    if (!ctx.model) return { outcome: "unavailable", stage: "screen", reason: "no model is connected" };
    const { model } = sideModelFor("classifier", core, ctx);
    const all = history(ctx);
    // The later calls of its batch have not happened yet.
    const index = all.findLastIndex(({ key }) => key.endsWith(`/${id}`));
    const past = all.filter(({ kind }, at) => index < 0 || at <= index || kind !== "call");
    const cwd = accesses.find((access) => access.kind === "command")?.cwd;
    const pending = { key: all[index]?.key, name, input, cwd, flagged: reason };
    const blocks = log.extend(past, pending, Math.min(MAX_LOG, model.contextWindow * 1.5));
    if (!blocks) return { outcome: "block", stage: "screen", reason: "The call is too long to be judged in full." };

    const seconds = family.settings.get(TIMEOUT) ?? DEFAULT_TIMEOUT_S;
    const options = {
      signal: ctx.signal,
      maxTokens: Math.min(MAX_REPLY_TOKENS, model.maxTokens),
      sessionId: `${ctx.sessionManager.getSessionId()}-classifier`,
    };
    const call = { purpose: "classifier", role: "classifier", model, options, timeLimitMs: seconds * 1000 } as const;
    const complete: Complete = (context) => askSideModel(core, ctx, { ...context, ...call });
    const directories = [session.cwd(), ...needs.directories()];
    return classify({ blocks, words: wordsIn(past), guidance: readGuidance(family.settings), directories }, complete);
  };
}
