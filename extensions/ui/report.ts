import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { plainText } from "#core/safe-text";
import { wrapIndented } from "./layout.ts";
import { Pager } from "./pager.ts";
import { showPanel } from "./panel.ts";

/** A command's short answer, which the model never sees: in the transcript, to an RPC host, or printed. */
export function tell(ctx: ExtensionContext, text: string, level: "info" | "warning" | "error" = "info"): void {
  const safe = plainText(text);
  if (ctx.hasUI) ctx.ui.notify(safe, level);
  // `-p` makes this the run's answer, in whichever format stdout carries.
  else if (ctx.mode === "print" && level === "info") console.info("%s", safe);
  else process.stderr.write(`${safe}\n`);
}

/** A command's long answer: a pager in the terminal, and otherwise as `tell`. */
export async function showReport(ctx: ExtensionContext, title: string, text: string): Promise<void> {
  if (ctx.mode !== "tui") return tell(ctx, text);
  await showPanel(ctx.ui, ({ theme }) => {
    const pager = new Pager(theme, { content: (width) => wrapIndented(plainText(text), width) });
    return {
      title: () => title,
      hints: () => [],
      render: (width, height) => pager.render(width, height),
      handleInput: (data) => pager.handleInput(data),
    };
  });
}
