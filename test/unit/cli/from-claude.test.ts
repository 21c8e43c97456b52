import { SessionManager } from "@earendil-works/pi-coding-agent";
import { expect, test } from "vitest";
import { activeBranch } from "../../../bin/cli/from-claude/branch.ts";
import { appendSteps } from "../../../bin/cli/from-claude/translate.ts";
import { block, chain, result, use, user } from "../../support/claude-transcript.ts";
import type { Json } from "../../support/index.ts";

async function imported(rows: Record<string, unknown>[]): Promise<Json[]> {
  const session = SessionManager.inMemory();
  appendSteps(session, await activeBranch(rows));
  return session.buildSessionContext().messages;
}

const outline = async (rows: Record<string, unknown>[]) =>
  (await imported(rows)).map(({ role, content, summary }) => `${role}: ${summary ?? content[0].text}`);

test("one reply's blocks and scattered results become one message, in our names and without thinking", async () => {
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
  const messages = await imported(
    chain(
      user("Go"),
      block("1", { type: "thinking", thinking: "Hm", signature: "c2ln" }),
      block("1", use("a", "Read", { file_path: "/p.png" }), { uuid: "read" }),
      block("1", use("b", "Bash", { command: "ls", timeout: 5000 }), { uuid: "bash" }),
      result("a", [image], { parentUuid: "read" }),
      result("b", "", { parentUuid: "bash" }),
      block("2", use("a", "Edit", { file_path: "/a", old_string: "x", new_string: "y" })),
      block("2", use("c", "TodoWrite", { todos: [] })),
      result("c", "Noted"),
    ),
  );
  expect(messages).toMatchObject([
    { role: "user" },
    {
      content: [
        { name: "read", arguments: { path: "/p.png" } },
        { name: "bash", arguments: { timeout: 5 } },
      ],
    },
    { toolCallId: "a", content: [{ type: "image", data: "AAAA" }], isError: false },
    { toolCallId: "b", content: [{ text: "(no output)" }], isError: false },
    {
      content: [
        { id: "imported_2", name: "edit", arguments: { edits: [{ oldText: "x", newText: "y" }] } },
        { name: "TodoWrite" },
      ],
    },
    { toolCallId: "imported_2", content: [{ text: expect.stringContaining("may not have run") }], isError: true },
    { toolCallId: "c", content: [{ text: "Noted" }] },
  ]);
});

test("follows the active branch past rewinds, side chains, unknown rows and a lost line", async () => {
  const rows = chain(
    user("One"),
    block("1", "First", { uuid: "fork" }),
    user("Rewound"),
    block("2", "Rewound too", { uuid: "old" }),
    { type: "from-the-future", parentUuid: "fork" },
    user("Two"),
    block("3", "Second", { parentUuid: "lost" }),
    user("A subagent's task", { isSidechain: true }),
  );
  expect(await outline(rows)).toEqual(["user: One", "assistant: First", "user: Two", "assistant: Second"]);
  expect((await outline([...rows, { type: "last-prompt", leafUuid: "old" }])).at(-1)).toBe("assistant: Rewound too");
});

test.each([
  { preservedMessages: { anchorUuid: "summary", uuids: ["kept"] } },
  { preservedSegment: { anchorUuid: "summary", headUuid: "kept", tailUuid: "kept" } },
])("starts at the last compaction, with what it kept: %j", async (compactMetadata) => {
  const rows = chain(
    user("Old"),
    block("1", "Kept", { uuid: "kept" }),
    { type: "system", subtype: "compact_boundary", parentUuid: null, compactMetadata },
    user("The story so far", { uuid: "summary", isCompactSummary: true }),
    user("New"),
  );
  expect(await outline(rows)).toEqual(["compactionSummary: The story so far", "assistant: Kept", "user: New"]);
});

test("only what a person typed becomes a user message", async () => {
  const attachment = (fields: object) => ({ type: "attachment", attachment: fields });
  const rows = chain(
    user("<local-command-caveat>A caveat</local-command-caveat>", { isMeta: true }),
    user("<command-name>/usage</command-name>"),
    { type: "system", subtype: "local_command", content: "<local-command-stdout>$1</local-command-stdout>" },
    user("<command-message>greet</command-message><command-name>/greet</command-name><command-args>Bo</command-args>"),
    user("Greet Bo.", { isMeta: true }),
    attachment({ type: "file", content: { file: { filePath: "/b", content: "bee" } } }),
    attachment({ type: "date" }),
    block("1", "It failed", { isApiErrorMessage: true }),
    user("<task-notification>Push it</task-notification>"),
    attachment({ type: "queued_command", prompt: "<system-reminder>A note</system-reminder>And this" }),
  );
  expect(await outline(rows)).toEqual([
    "user: /greet Bo",
    "custom: Greet Bo.",
    'custom: <file name="/b">\nbee\n</file>',
    "custom: <task-notification>Push it</task-notification>",
    "user: And this",
  ]);
});
