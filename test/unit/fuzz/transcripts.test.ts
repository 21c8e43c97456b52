import { SessionManager } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { activeBranch } from "../../../bin/cli/from-claude/branch.ts";
import { appendSteps } from "../../../bin/cli/from-claude/translate.ts";
import { block, chain, result, use, user } from "../../support/claude-transcript.ts";
import type { Json } from "../../support/index.ts";
import { holds, jsonOr } from "./holds.ts";

const call = fc.record({
  id: fc.constantFrom("a", "b", "imported_1", "imported_2", "no spaces"),
  name: fc.constantFrom("Read", "Edit", "Bash", "mcp__a.b__c", ""),
});

/** Turns that each have a prompt, some calls with their results, and an answer. */
const transcript = fc
  .array(fc.array(call, { maxLength: 3 }), { minLength: 1, maxLength: 4 })
  .map((turns) =>
    chain(
      ...turns.flatMap((calls, turn) => [
        user(`Prompt ${turn}`),
        ...calls.map(({ id, name }) => block(`calls-${turn}`, use(id, name, { file_path: "/a" }))),
        ...calls.map(({ id }) => result(id, "Result")),
        block(`answer-${turn}`, `Answer ${turn}`),
      ]),
    ),
  );

async function imported(rows: Json[]): Promise<Json[]> {
  const session = SessionManager.inMemory();
  appendSteps(session, await activeBranch(rows));
  return session.buildSessionContext().messages;
}

/** What every provider insists on. */
function expectAcceptable(messages: Json[]): void {
  const ids: string[] = [];
  for (const [index, { role, content = [] }] of messages.entries()) {
    const calls = content.filter(({ type }: Json) => type === "toolCall");
    const next = messages.slice(index + 1, index + 1 + calls.length);
    expect(next.map(({ toolCallId }) => toolCallId)).toEqual(calls.map(({ id }: Json) => id));
    for (const { id, name } of calls) expect(`${id} ${name}`).toMatch(/^[\w-]{1,40} [\w-]{1,64}$/);
    for (const { type, text } of content) if (type === "text") expect(text).toMatch(/\S/);
    if (role !== "compactionSummary") expect(content).not.toEqual([]);
    ids.push(...calls.map(({ id }: Json) => id));
  }
  expect(messages.filter(({ role }) => role === "toolResult")).toHaveLength(new Set(ids).size);
}

test("damaged lines cost only what was on them", () =>
  holds(
    fc.property(transcript, fc.array(fc.nat(30), { maxLength: 4 }), async (rows, damaged) => {
      const kept = rows.filter((_, index) => !damaged.includes(index));
      const messages = await imported(kept);
      const spoken = (value: unknown) => JSON.stringify(value).match(/(Prompt|Answer) \d/g);
      expect(spoken(messages)).toEqual(spoken(kept));
      expectAcceptable(messages);
    }),
  ));

test("whatever value a field has, the result is a conversation that a provider takes", () => {
  const ROW = "type uuid parentUuid message isCompactSummary isMeta origin timestamp subtype attachment".split(" ");
  const BLOCK = "type id name input text content tool_use_id".split(" ");
  const value = jsonOr(null, true, "", "row-0", "row-3", "user", "assistant", "attachment", "tool_use", "image", [{}]);
  const change = fc.tuple(fc.nat(), fc.boolean(), fc.nat(), value);
  return holds(
    fc.property(transcript, fc.array(change, { maxLength: 8 }), async (original, changes) => {
      const rows: Json[] = structuredClone(original);
      for (const [at, isInner, key, value] of changes) {
        const row = rows[at % rows.length];
        const inner = isInner && row.message?.content?.[0];
        const [target, keys] = inner?.type ? [inner, BLOCK] : [row, ROW];
        target[keys[key % keys.length]] = structuredClone(value);
      }
      expectAcceptable(await imported(rows));
    }),
  );
});
