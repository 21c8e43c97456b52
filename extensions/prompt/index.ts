import type { Core } from "#core/core";
import systemPrompt from "./system.md";

/** Puts our prompt in place of pi's, unless the user gave their own. It holds nothing that changes in a session. */
export function installPrompt({ pi }: Core): void {
  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    systemPromptOptions.customPrompt ??= systemPrompt.trim();
    // The files that pi found are among the instructions, which go out as a notice.
    systemPromptOptions.contextFiles = [];
  });
}
