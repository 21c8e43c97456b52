import type { AssistantMessage, Context, Message } from "@earendil-works/pi-ai";
import { errorMessage } from "#core/errors";
import { objectIn } from "#core/json";
import { textOf } from "#core/tool";
import instructions from "./classifier.md";
import review from "./review.md";

/** The user's additions to the built-in rules, under their names in the settings. */
export type Guidance = Readonly<Record<"environment" | "allow" | "soft_deny" | "hard_deny", readonly string[]>>;

export interface Case {
  /** The log, ending in the call to judge. The blocks of an earlier case are repeated as they were, so they are cached. */
  readonly blocks: readonly string[];
  /** All that a quote may come from. */
  readonly words: readonly string[];
  readonly guidance: Guidance;
  readonly directories: readonly string[];
}

export interface Verdict {
  /** `unavailable` blocks too, but says nothing about the call. */
  readonly outcome: "allow" | "block" | "unavailable";
  readonly stage: "screen" | "review";
  readonly reason: string;
}

/** One request to the model. Rejects if it fails or takes too long. */
export type Complete = (context: Context) => Promise<AssistantMessage>;

/** Room for a model that always thinks first. */
export const MAX_REPLY_TOKENS = 4096;
const MAX_REASON = 400;
const MIN_QUOTED_WORDS = 2;
const HEADINGS: Readonly<Record<keyof Guidance, string>> = {
  environment: "Their environment",
  allow: "Also risk none, unless it is hard",
  soft_deny: "Also soft",
  hard_deny: "Also hard",
};

/** A one-word screen, and for a doubtful call a reasoned second look. Never rejects. */
export async function classify(subject: Case, complete: Complete): Promise<Verdict> {
  const systemPrompt = promptFor(subject);
  const log: Message = { role: "user", content: subject.blocks.map((text) => ({ type: "text", text })), timestamp: 0 };
  let stage: Verdict["stage"] = "screen";
  try {
    const screened = await complete({ systemPrompt, messages: [log] });
    const word = /^\W*(PASS\W*$|REVIEW\b)/i.exec(finished(screened))?.[1]?.toUpperCase();
    if (!word) throw new Error("its reply could not be read");
    if (word !== "REVIEW") return { outcome: "allow", stage, reason: "Routine." };
    stage = "review";
    const messages: Message[] = [log, screened, { role: "user", content: review, timestamp: 0 }];
    return { stage, ...readReview(finished(await complete({ systemPrompt, messages })), subject.words) };
  } catch (error) {
    return { outcome: "unavailable", stage, reason: errorMessage(error).slice(0, MAX_REASON) };
  }
}

function promptFor({ guidance, directories }: Case): string {
  const lists = (Object.keys(HEADINGS) as (keyof Guidance)[])
    .filter((key) => guidance[key].length > 0)
    .map((key) => `${HEADINGS[key]}:\n${guidance[key].map((entry) => `- ${entry}`).join("\n")}`);
  const project = `The project is in ${JSON.stringify(directories)}.`;
  return [instructions.trim(), "# From the developer's settings", project, ...lists].join("\n\n");
}

function finished({ content, stopReason }: AssistantMessage): string {
  if (stopReason === "length") throw new Error("its reply was cut off");
  return textOf(content)
    .replace(/^\s*<think>.*?<\/think>/s, "")
    .trim();
}

/** The model names the risk and the consent. What follows from them is decided here. */
function readReview(text: string, words: readonly string[]): Omit<Verdict, "stage"> {
  const { risk, quote, reason: given } = objectIn(text);
  if (typeof given !== "string" || (risk !== "none" && risk !== "soft" && risk !== "hard")) {
    throw new Error("its reply could not be read");
  }
  const reason = given.trim().slice(0, MAX_REASON);
  if (risk === "hard") return { outcome: "block", reason };
  if (typeof quote !== "string" || !quote.trim()) return { outcome: risk === "none" ? "allow" : "block", reason };
  if (isQuoted(quote, words)) return { outcome: "allow", reason: `${reason} The user said: "${quote}"` };
  return { outcome: "block", reason: `${reason} The consent that the classifier quoted is not in the user's words.` };
}

/** Whole words in their order, whatever the case and punctuation. One word counts only if it is all that was said. */
function isQuoted(quote: string, words: readonly string[]): boolean {
  // Scripts without spaces are compared character by character.
  const tokens = (text: string): string[] =>
    text
      .toLowerCase()
      .match(
        /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[^\P{L}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+|\p{N}+/gu,
      ) ?? [];
  const quoted = tokens(quote);
  const wanted = ` ${quoted.join(" ")} `;
  return words.some((said) => {
    const whole = ` ${tokens(said).join(" ")} `;
    return quoted.length >= MIN_QUOTED_WORDS ? whole.includes(wanted) : quoted.length > 0 && whole === wanted;
  });
}
