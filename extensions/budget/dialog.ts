import type { Core } from "#core/core";
import { plainLine } from "#core/safe-text";
import type { Account, Cap } from "./account.ts";
import { dollars, parseAmount } from "./amount.ts";

/** Everyone who waits queues this question, and the first answer settles it for all of them. */
export async function askToRaise(core: Core, account: Account, cap: Cap, given?: AbortSignal): Promise<void> {
  const signal = AbortSignal.any([account.changed(), ...(given ? [given] : [])]);
  const raised = Math.ceil((account.spent() + cap.usd) * 100) / 100;
  let problem = "";
  do {
    const body =
      `${problem}This session has spent ${dollars(account.spent())} of ${dollars(cap.usd)} (${plainLine(cap.source)}). ` +
      "The conversation and its agents wait here.";
    problem = "";
    const choices = [
      { value: "raise", label: `Raise it to ${dollars(raised)} and go on` },
      {
        value: "typed",
        label: "Raise it to another amount",
        feedback: "The new total, in dollars",
        onlyWhenChosen: true,
      },
      { value: "lift", label: "Go on without a budget" },
      { value: "stop", label: "Stop here" },
    ];
    await core.ask(
      { kind: "choice", title: "Budget reached", body, choices, cancel: { value: "stop", hint: "stop" } },
      {
        signal,
        isMoot: () => cap.isDeclined === true,
        onAnswer({ value, feedback = "" }) {
          const usd = value === "typed" ? parseAmount(feedback) : raised;
          if (value === "stop") cap.isDeclined = true;
          else if (value === "lift") account.set(null);
          else if (usd !== undefined && usd > account.spent()) account.set(usd);
          else problem = `The new total must be a number above ${dollars(account.spent())}.\n`;
        },
      },
    );
  } while (problem);
}
