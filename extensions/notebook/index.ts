import { Type } from "typebox";
import type { AddChangeTool, FileView } from "#core/file-tools";
import { isObject } from "#core/json";
import { type CellEdit, type CellType, editNotebook } from "./edit.ts";
import { cellSources, renderNotebook } from "./render.ts";

const oneOf = <T extends string>(values: T[]) => Type.Unsafe<T>({ type: "string", enum: values });

const parameters = Type.Object({
  path: Type.String(),
  edit_mode: oneOf<CellEdit["edit_mode"]>(["replace", "insert", "append", "delete"]),
  cell_id: Type.Optional(Type.String()),
  index: Type.Optional(Type.Integer({ minimum: 0, description: "From 0; instead of cell_id" })),
  new_source: Type.Optional(Type.String({ description: "The cell's whole text" })),
  cell_type: Type.Optional(oneOf<CellType>(["code", "markdown", "raw"])),
});

export const notebookView: FileView = {
  editTool: "notebook_edit",
  render: (path, text) => (/\.ipynb$/i.test(path) ? renderNotebook(text) : undefined),
};

export function installNotebook(addChangeTool: AddChangeTool): void {
  addChangeTool({
    name: notebookView.editTool,
    label: "NotebookEdit",
    deferred: true,
    description:
      "Change one cell of a Jupyter notebook that you have read. insert puts a new cell (code by default) at index, " +
      "or after cell_id; append puts it last. Changed code loses its outputs.",
    parameters,
    // Claude Code's tool replaces when no mode is given.
    prepareArguments: (raw) => (isObject(raw) ? { edit_mode: "replace", ...raw } : raw) as CellEdit & { path: string },
    readable: cellSources,
    change: (input, text) => editNotebook(text, input),
  });
}
