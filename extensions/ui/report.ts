import type { Family } from "#core/family";
import { plainText } from "#core/safe-text";
import { wrapIndented } from "./layout.ts";
import { showPages } from "./pages.ts";

/** A command's long answer: a pager where there is a screen, and otherwise plain text. */
export async function showReport(family: Family, title: string, text: string): Promise<void> {
  if (!family.screen()) return family.tell(text);
  await showPages(family, title, [{ name: title, draw: (_paint, width) => wrapIndented(plainText(text), width) }]);
}
