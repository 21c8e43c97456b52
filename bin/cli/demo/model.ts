import {
  type AssistantMessage,
  fauxAssistantMessage,
  fauxProvider,
  fauxText,
  fauxToolCall,
  type TranscriptContext,
} from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { type Tour, tour } from "./tour.ts";

export const MODEL_ARGS = ["--provider", "demo", "--model", "scripted-demo"];

/** Slow enough to follow. */
const TOKENS_PER_SECOND = 160;
const ONLY_A_SCRIPT =
  "I am only a script, and know one task. Type **again** to replay it with other answers, or **/exit** to connect a real model.";

/** A provider inside this process that plays the tour. `reset` restores the sample project. */
export function installScriptedModel(pi: ExtensionAPI, options: { isTerminal: boolean; reset(): void }): void {
  const { isTerminal, reset } = options;
  const faux = fauxProvider({
    provider: "demo",
    models: [{ id: "scripted-demo", name: "Scripted demo", contextWindow: 200_000 }],
    tokensPerSecond: isTerminal ? TOKENS_PER_SECOND : undefined,
  });
  let playing: Tour | undefined;
  let hasPlayed = false;

  function reply({ messages }: TranscriptContext): AssistantMessage {
    faux.appendResponses([reply]);
    // A request without the agent's tools is a summary's or a classifier's.
    const isAgent = messages.some(
      (each) => each.role === "system" && each.toolsAdded?.some(({ name }) => name === "read"),
    );
    if (!playing || !isAgent) return fauxAssistantMessage(ONLY_A_SCRIPT);
    const news = messages.slice(messages.findLastIndex(({ role }) => role === "assistant"));
    const step = playing.next(news.filter((message) => message.role === "toolResult"));
    if (step.done) return fauxAssistantMessage(step.value ?? ONLY_A_SCRIPT);
    const { text, calls } = step.value;
    const content = [...(text ? [fauxText(text)] : []), ...calls.map(([name, input]) => fauxToolCall(name, input))];
    return fauxAssistantMessage(content, { stopReason: "toolUse" });
  }

  faux.setResponses([reply]);
  pi.registerProvider(faux.provider);
  pi.on("before_agent_start", (event) => {
    if (event.messageType !== "user") return;
    playing = !hasPlayed || /\bagain\b/i.test(event.prompt) ? tour(isTerminal) : undefined;
    if (playing) reset();
    hasPlayed = true;
  });
}
