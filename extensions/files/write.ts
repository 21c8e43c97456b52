import { Type } from "typebox";
import type { ChangeTool } from "#core/file-tools";

const parameters = Type.Object({ path: Type.String(), content: Type.String() });

export const writeTool: ChangeTool<typeof parameters> = {
  name: "write",
  label: "Write",
  description: "Create a file and its folders, or replace all of a file that you have read. Prefer edit for changes.",
  parameters,
  creates: () => true,
  change: ({ content }, text) => ({
    // A file that has text keeps the BOM that it has, or its lack of one.
    splices: [{ start: 0, end: text.length, text: text ? content.replace(/^\ufeff/, "") : content }],
    message: "",
  }),
};
