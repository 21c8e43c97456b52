import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { applySplices, EMPTY, toDocument } from "../../../extensions/files/document.ts";
import { type CellEdit, editNotebook } from "../../../extensions/notebook/edit.ts";
import { renderNotebook } from "../../../extensions/notebook/render.ts";

const SAMPLE = readFileSync(new URL("../../fixtures/sample.ipynb", import.meta.url), "utf8");

function edited(text: string, edit: CellEdit) {
  const document = toDocument(Buffer.from(text)) ?? EMPTY;
  return applySplices(document, editNotebook(document.text, edit).splices).toString();
}

test("an edit changes no other byte, in any layout", async () => {
  const types = fc.constantFrom("code" as const, "markdown" as const);
  const cell = (type: string, source: string, ran: boolean) => ({
    cell_type: type,
    ...(type === "code" && { execution_count: ran ? 1 : null }),
    metadata: {},
    ...(type === "code" && { outputs: ran ? [{ output_type: "stream", text: "ODD" }] : [] }),
    source: source.split(/(?<=\n)/),
  });
  const choices = fc.record({
    old: fc.array(types, { maxLength: 4 }),
    mode: fc.constantFrom("replace" as const, "insert" as const, "append" as const, "delete" as const),
    at: fc.nat(),
    type: types,
    source: fc.constantFrom("x", 'é "😀"\n\t\\', "NaN\n"),
    indent: fc.constantFrom("", " ", "    ", "\t"),
    end: fc.constantFrom("\n", "\r\n"),
    bom: fc.constantFrom("", "\ufeff"),
  });
  await fc.assert(
    fc.property(choices, ({ old, mode, at, type, source, indent, end, bom }) => {
      const adds = mode === "insert" || mode === "append";
      fc.pre(adds || old.length > 0);
      const file = (cells: object[]) =>
        bom +
        JSON.stringify({ cells, metadata: { odd: "ODD" }, nbformat: 4, nbformat_minor: 4 }, null, indent)
          .replaceAll('"ODD"', '[1.0, 12345678901234567890, NaN, "\\u00e9"]')
          .replaceAll("\n", end);
      const cells = old.map((kind, index) => cell(kind, `cell ${index}`, true));
      const index = mode === "append" ? old.length : at % (old.length + Number(adds));
      const expected = cells.toSpliced(index, adds ? 0 : 1, ...(mode === "delete" ? [] : [cell(type, source, false)]));
      expect(edited(file(cells), { edit_mode: mode, index, cell_type: type, new_source: source })).toBe(file(expected));
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("a new cell of nbformat 4.5 gets an id, and unchanged code keeps its outputs", () => {
  const { cells } = JSON.parse(edited(SAMPLE, { edit_mode: "insert", cell_id: "intro", new_source: "x" }));
  expect(cells).toMatchObject([{ id: "intro" }, { id: expect.stringMatching(/^[0-9a-f]{8}$/) }, { id: "calc" }]);
  expect(edited(SAMPLE, { edit_mode: "replace", cell_id: "calc", new_source: "print(42)" })).toBe(SAMPLE);
});

test.each<[string, CellEdit, string]>([
  [SAMPLE, { edit_mode: "delete" }, "needs cell_id or index"],
  [SAMPLE, { edit_mode: "delete", index: 2 }, "has 2 cells"],
  [SAMPLE, { edit_mode: "delete", cell_id: "nope" }, "No cell has the id"],
  [SAMPLE, { edit_mode: "delete", cell_id: "calc", index: 0 }, "has index 1"],
  [SAMPLE.replace("intro", "calc"), { edit_mode: "delete", cell_id: "calc" }, "share the id"],
  [SAMPLE.slice(0, -5), { edit_mode: "delete", index: 0 }, "not a notebook"],
])("refuses an edit whose cell is not certain (%#)", (text, edit, message) => {
  expect(() => edited(text, edit)).toThrow(message);
});

test("shows cells with their ids and shortened outputs", () => {
  expect(renderNotebook(SAMPLE)).toContain(
    '<cell index="1" id="calc" type="code">\nprint(42)\n<output>\n42\n<Figure>\n[image/png not shown]\n</output>',
  );
  expect(renderNotebook(SAMPLE.replace("<Figure>", "x".repeat(9000)))?.length).toBeLessThan(2000);
});
