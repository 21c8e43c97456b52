import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { type FinishedLine, openJournal, readHistory } from "../../../extensions/workflows/journal.ts";
import { createReplay } from "../../../extensions/workflows/replay.ts";

const line = (request: string, place: string, value: unknown): FinishedLine => ({
  type: "agent",
  request,
  place,
  value,
  tokens: 1,
});

test("a journal survives a torn line, and refuses a newer format and a path for an id", () => {
  const folder = mkdtempSync(join(tmpdir(), "journal-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const id = "workflow-1a";
  openJournal(folder, id, { name: "n", source: "first" }).add(line("a", "", "one"));
  appendFileSync(join(folder, `${id}.jsonl`), '\n{"type":"agent","request":"b","pla');
  expect(readHistory(folder, id)).toMatchObject({ status: undefined, finished: [{ value: "one" }] });

  const resumed = openJournal(folder, id, { name: "n", source: "second" });
  resumed.add(line("b", "", null));
  resumed.add({ type: "end", status: "completed" });
  expect(readHistory(folder, id)).toMatchObject({
    start: { source: "second" },
    status: "completed",
    finished: [{ value: "one" }, { value: null }],
  });

  expect(() => readHistory(join(folder, "x"), `../${id}`)).toThrow("no workflow run");
  appendFileSync(join(folder, `${id}.jsonl`), '\n{"type":"start","version":2}');
  expect(() => readHistory(folder, id)).toThrow("newer onecode");
});

test("replay keeps the first order, gives identical requests their own answers, and follows a moved call", () => {
  const replay = createReplay([
    line("same", "/2", "third"),
    line("same", "/1", "second"),
    line("other", "/9", "moved"),
  ]);
  const events: string[] = [];
  const calls = [
    ["same", "/0"],
    ["other", "/3"],
    ["same", "/1"],
    ["same", "/2"],
    ["new", "/4"],
  ] as const;
  for (const [request, place] of calls) {
    replay.submit({
      request,
      place,
      replay: ({ value }) => events.push(`${place} ${value}`),
      runAfresh: () => events.push(`${place} runs`),
    });
  }
  while (replay.step());
  expect(events).toEqual(["/4 runs", "/2 third", "/1 second", "/0 runs", "/3 moved"]);
});
