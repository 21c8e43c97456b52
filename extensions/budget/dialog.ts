import type { Family } from "#core/family";
import { plainLine } from "#core/safe-text";
import { type Choice, choiceDialog } from "#ui/choice";
import type { Account, Cap } from "./account.ts";
import { dollars, parseAmount } from "./amount.ts";

type Answer = number | "typed" | "lift" | "stop";

interface Question {
  readonly account: Account;
  readonly cap: Cap;
  readonly signal: AbortSignal;
  isDeclined(): boolean;
  decline(): void;
}

/** Everyone who waits queues this question, and the first answer settles it for all of them. */
export async function askToRaise(family: Family, question: Question): Promise<void> {
  const { account, cap, signal, isDeclined, decline } = question;
  const raised = (share: number): Choice<Answer> => {
    const usd = Math.ceil((account.spent() + cap.usd * share) * 100) / 100;
    return { value: usd, label: `Raise it to ${dollars(usd)} and go on` };
  };
  let problem = "";
  do {
    const note = problem;
    problem = "";
    const dialog = choiceDialog<Answer>({
      kind: "question",
      title: "Budget reached",
      signal,
      body: () =>
        `${note}This session has spent ${dollars(account.spent())} of ${dollars(cap.usd)} (${plainLine(cap.source)}). ` +
        "The conversation and its agents wait here.",
      choices: [
        raised(1),
        { value: "typed", label: "Raise it to another amount", feedback: "The new total, in dollars" },
        { value: "lift", label: "Go on without a budget" },
        { value: "stop", label: "Stop here" },
      ],
      cancel: { value: "stop", hint: "stop" },
      reconsider: () => (isDeclined() ? { value: "stop" } : undefined),
      onAnswer({ value, feedback = "" }) {
        if (value === "stop") return decline();
        if (value === "lift") return account.set(null);
        const usd = value === "typed" ? parseAmount(feedback) : value;
        if (usd !== undefined && usd > account.spent()) return account.set(usd);
        problem = `The new total must be a number above ${dollars(account.spent())}.\n`;
      },
    });
    await family.dialogs.ask(dialog);
  } while (problem);
}
