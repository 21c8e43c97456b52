import type { Definition } from "./definition.ts";
import explorePrompt from "./prompts/explore.md";
import planPrompt from "./prompts/plan.md";

export const GENERAL_PURPOSE = "general-purpose";

const READ_ONLY = {
  source: "built-in",
  readOnly: true,
  tools: ["read", "grep", "find", "ls", "bash", "web_fetch", "web_search"].map((name) => ({ name })),
};

/** It stays on its parent's model, whose cache it can share. */
export const FORK: Definition = {
  name: "fork",
  description: "A copy of you that knows this conversation.",
  source: "built-in",
  model: "inherit",
};

export const BUILT_IN: readonly Definition[] = [
  { name: GENERAL_PURPOSE, description: "Any task, with all tools. The default.", source: "built-in" },
  { name: "explore", description: "Read-only. Finds and explains code.", prompt: explorePrompt, ...READ_ONLY },
  { name: "plan", description: "Read-only. Designs a change, step by step.", prompt: planPrompt, ...READ_ONLY },
  FORK,
];
