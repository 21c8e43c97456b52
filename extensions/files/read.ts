import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import {
  createReadToolDefinition,
  detectSupportedImageMimeTypeFromFile,
  formatSize,
} from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { UTF8 } from "#core/charset";
import type { ReadDetails } from "#core/file-tools";
import { namesIn } from "#core/paths";
import { type Tool, textResult } from "#core/tool";
import { snapshot } from "./disk.ts";
import { toDocument } from "./document.ts";
import { describeMissing } from "./missing.ts";
import { pageBytes, pageOf } from "./page.ts";
import { WHOLE } from "./spans.ts";
import { pathSubject, targetOf, type Workspace } from "./workspace.ts";

const parameters = Type.Object({
  path: Type.String(),
  offset: Type.Optional(Type.Integer({ description: "First line, from 1; negative counts from the end" })),
  limit: Type.Optional(Type.Integer({ description: "Number of lines" })),
  column: Type.Optional(Type.Integer({ description: "Only to continue a cut line" })),
});

export function createReadTool(workspace: Workspace): Tool<typeof parameters, ReadDetails> {
  const { core, known, view } = workspace;
  return {
    name: "read",
    label: "Read",
    description: "Read a text file (up to 2000 lines or 50 KB a call), an image or a notebook. Use it instead of cat.",
    parameters,
    normalize: (input) => ({ ...input, path: asSpelledOnDisk(workspace.resolve(input.path)) }),
    access: ({ path }) => [{ kind: "read", path }],
    subject: (input) => pathSubject(core, input),
    async execute({ id, targets, input, signal, ctx }) {
      const { path } = input;
      const real = targetOf({ targets }, path);
      const found = snapshot(real);
      if (!found) throw new Error(await describeMissing(workspace, path));
      const { bytes, hash, stamp } = found;
      const file = { path, real, hash };
      const common = { version: 1, file, size: bytes.length } as const;

      const document = toDocument(bytes);
      if (document) {
        const rendered = view.render(path, document.text);
        const { text, lines, span, note } = pageOf(rendered ?? document.text, input, pageBytes(core));
        const seen = known.add(file, document.text, [span], stamp).spans;
        const notes = [note, document.encoding !== UTF8 && `The file is in ${document.encoding.name}.`].filter(Boolean);
        const kind = rendered === undefined ? "text" : "view";
        const shown = notes.length > 0 ? `${text}${text && "\n\n"}[${notes.join(" ")}]` : text;
        return textResult(shown, { ...common, kind, lines, whole: text === document.text, seen });
      }

      known.record(file, undefined, WHOLE);
      const mimeType = await detectSupportedImageMimeTypeFromFile(real);
      if (!mimeType) {
        const text = `[A binary file of ${formatSize(bytes.length)}. Inspect it with a program for its format in bash.]`;
        return textResult(text, { ...common, kind: "binary" });
      }
      const piRead = createReadToolDefinition(core.session.cwd(), {
        operations: { readFile: async () => bytes, access: async () => {}, detectImageMimeType: async () => mimeType },
      });
      const { content, details } = await piRead.execute(id, { path: real }, signal, undefined, ctx);
      return { content, details: { ...details, ...common, kind: "image" } };
    },
  };
}

/** macOS names screenshots with a narrow space, curly apostrophes and decomposed accents, which models retype plainly. */
function asSpelledOnDisk(path: string): string {
  const plain = (name: string): string =>
    name
      .normalize("NFC")
      .replace(/[\u00a0\u202f]/g, " ")
      .replaceAll("’", "'");
  const name = basename(path);
  if (/^[\w.-]*$/.test(name)) return path;
  // The read itself reports a folder that is missing or closed.
  if (existsSync(path)) return path;
  return join(dirname(path), namesIn(dirname(path)).find((other) => plain(other) === plain(name)) ?? name);
}
