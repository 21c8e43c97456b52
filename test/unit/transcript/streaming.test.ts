import { readFileSync } from "node:fs";
import { type AgentSessionEvent, getMarkdownTheme, initTheme } from "@earendil-works/pi-coding-agent";
import { Markdown, stripTerminalSequences } from "@earendil-works/pi-tui";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { StreamingMarkdown } from "../../../extensions/transcript/streaming.ts";
import { paced } from "../../../scripts/bundle/runtime/paced.ts";

initTheme("dark");
const WIDTH = 60;
const read = (path: string, length: number) => readFileSync(`node_modules/${path}`, "utf8").slice(0, length);
const CODE = read("@earendil-works/pi-tui/dist/layout.js", 5000);
const plain = (lines: string[]) => lines.map(stripTerminalSequences);

// With the clock stopped, no frame is put off.
beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function streamed() {
  const state = { isStreaming: true, longest: 0 };
  const transform = (text: string) => {
    state.longest = Math.max(state.longest, text.length);
    return text;
  };
  const markdown = new StreamingMarkdown(() => state.isStreaming, "", 1, 0, getMarkdownTheme(), undefined, {
    transform,
  });
  const show = (text: string, width = WIDTH) => {
    markdown.setText(text);
    return markdown.render(width);
  };
  return { state, show };
}

const whole = (text: string, width = WIDTH) => new Markdown(text, 1, 0, getMarkdownTheme()).render(width);

test.for([
  ["a code block", `Here:\n\n\`\`\`js\n${CODE}\n\`\`\`\n\nDone.`],
  ["a block in a list", `1. First\n2. Then:\n   \`\`\`js\n${CODE.replace(/^/gm, "   ")}\n   \`\`\`\n3. Last`],
  ["fences in a longer fence", `\`\`\`\`\n${"Run:\n```sh\nls\n```\n\n".repeat(200)}\`\`\`\`\nDone.`],
  ["a numbered list", Array.from({ length: 200 }, (_, at) => `${at + 1}. Item **${at}** of many`).join("\n")],
  ["a README", read("proper-lockfile/README.md", 7000).replace(/^\[.*\]:.*$/gm, "")],
])("%s reads as pi draws it at every step, though only its end is drawn", ([, text = ""]) => {
  const { state, show } = streamed();
  for (let length = 1; length < text.length; length += 97) {
    const soFar = text.slice(0, length).trim();
    expect(plain(show(soFar))).toEqual(plain(whole(soFar)));
  }
  expect(state.longest).toBeLessThan(2000);
  state.isStreaming = false;
  expect(show(text)).toEqual(whole(text));
});

test("a long comment keeps its colour, and a table its columns", () => {
  const rows = Array.from({ length: 60 }, (_, at) => `| row ${at} | ${"wide".repeat(at / 10)} |\n`).join("");
  const text = `\`\`\`js\n/*\n${"return the new class\n".repeat(60)}*/\n\`\`\`\n\n| a | b |\n|---|---|\n${rows}`;
  const { show } = streamed();
  for (let length = 1; length < text.length; length += 61)
    expect(show(text.slice(0, length))).toEqual(whole(text.slice(0, length)));
});

test("a new width, or a text that starts otherwise, is drawn afresh", () => {
  const { show } = streamed();
  const text = `\`\`\`js\n${CODE}`;
  show(text);
  expect(show(text, 30)).toEqual(whole(text, 30));
  expect(show(`Now:\n${text}`, 30)).toEqual(whole(`Now:\n${text}`, 30));
});

test("of a burst of deltas the first and the last are drawn, and none after the reply's end", () => {
  const delta = (delta: string) => ({ type: "message_update", assistantMessageEvent: { delta } }) as AgentSessionEvent;
  const end = { type: "message_end" } as AgentSessionEvent;
  const seen: AgentSessionEvent[] = [];
  const listener = paced((event) => seen.push(event));
  for (const text of "abc") listener(delta(text));
  expect(seen).toEqual([delta("a")]);
  vi.advanceTimersToNextTimer();
  for (const event of [delta("d"), delta("e"), end]) listener(event);
  vi.runAllTimers();
  expect(seen).toEqual([delta("a"), delta("c"), delta("e"), end]);
});

test("a very long reply moves at half the pace", () => {
  const shownIn = (beats: number, text: string) => {
    const seen: unknown[] = [];
    const listener = paced((event) => seen.push(event));
    for (let beat = 0; beat < beats; beat++) {
      listener({ type: "message_update", assistantMessageEvent: { delta: text } } as AgentSessionEvent);
      vi.advanceTimersToNextTimer();
    }
    const count = seen.length;
    vi.runAllTimers();
    return count;
  };
  expect(shownIn(20, "a")).toBe(20);
  expect(shownIn(20, "a".repeat(60_000))).toBeOneOf([10, 11]);
});
