import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { block, chain, jsonLines, result, use, user } from "../support/claude-transcript.ts";
import { isCompaction, MODELS, say, setup, type Workspace } from "../support/index.ts";

/** Saves transcripts by id, oldest first, and returns their folder. */
function save(t: Workspace, transcripts: Record<string, string>): string {
  const folder = `~/.claude/projects/${t.project.replace(/[^a-zA-Z0-9]/g, "-")}`;
  for (const [index, [id, text]] of Object.entries(transcripts).entries()) {
    t.write({ [`${folder}/${id}.jsonl`]: text });
    utimesSync(t.path(`${folder}/${id}.jsonl`), index + 1, index + 1);
  }
  return folder;
}

const OLDER = jsonLines([...chain(user("Older"), block("1", "Said")), { type: "custom-title", customTitle: "Named" }]);
const LATEST = `${jsonLines(
  chain(
    user("Read it"),
    block("1", { type: "thinking", thinking: "Pondering", signature: "c2ln" }),
    block("1", use("toolu_1", "Read", { file_path: "/a.txt" })),
    result("toolu_1", "hello"),
    block("2", "It says hello."),
  ),
)}{"type":"user","message":{"ro`;

test("continues the latest conversation on another provider, and leaves the transcript as it was", async () => {
  const t = await setup({ model: MODELS.gemini, script: [say("One."), say("Two.")] });
  const fails = async (args: string[], code: number, message: string) =>
    expect(await t.run(args)).toMatchObject({ code, stderr: expect.stringContaining(message) });
  await fails(["--from-claude", "-p", "Go"], 1, "no Claude Code conversation in ~/.claude/projects/");
  const folder = save(t, { older: OLDER, latest: LATEST, empty: jsonLines([{ type: "mode" }]) });
  await fails(["--from-claude", "nope", "-p", "Go"], 1, '"nope"');
  await fails(["--from-claude", "-p"], 2, "no prompt");
  expect(t.sessions()).toEqual([]);

  expect(await t.run(["-p", "--from-claude", "Go on"])).toMatchObject({ code: 0, stdout: "One.\n", stderr: "" });
  expect(t.model.last.text).toMatch(/Read it.*hello.*It says hello.*Go on/s);
  expect(t.model.last.body.contents[1].parts).toMatchObject([
    { functionCall: { name: "read", args: { path: "/a.txt" } } },
  ]);
  expect(t.model.last.raw).not.toMatch(/Pondering|c2ln/);
  expect(t.read(`${folder}/latest.jsonl`)).toBe(LATEST);
  expect(await t.print("More", { args: ["-c"] })).toMatchObject({ code: 0, stderr: "" });
  expect(t.model.last.text).toMatch(/Read it.*One\..*More/s);
});

test("a conversation that outgrows the model's window is compacted first", async () => {
  const t = await setup({ model: MODELS.openaiChat, script: [say("Fits.")] });
  const turns = Array.from({ length: 14 }, (_, turn) => [user("word ".repeat(8000)), block(`${turn}`, "Read.")]);
  save(t, { long: jsonLines(chain(...turns.flat())) });
  expect(await t.print("Go on", { args: ["--from-claude=long"] })).toMatchObject({ code: 0, stdout: "Fits.\n" });
  expect(isCompaction(t.model.all[0])).toBe(true);
  expect(t.model.last.text.length).toBeLessThan(200_000);
});

test("the terminal has a picker, shows the conversation, and says how to resume it", async () => {
  const t = await setup();
  save(t, { older: OLDER, latest: LATEST });
  const terminal = await t.terminal({ args: ["--from-claude"], columns: 80, rows: 40, ready: /Read it\n.*Named/ });
  await terminal.press("down", "enter");
  await terminal.waitFor(/Older.*Said.*Continued from Claude Code: Named/s);
  await terminal.submit("/exit");
  await terminal.waitFor(`onecode --session ${t.sessions()[0]?.[0].id}`);
});
