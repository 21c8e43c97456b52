import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { packageDir, piDir, root } from "./packages.mjs";

/**
 * An edit to a dependency's text on its way into the bundle. The installed file is never changed.
 * @typedef {{ file: string, find: string, put: string }} Substitution
 */

/**
 * Substitutions that work only together. A swap can go on matching in code whose meaning has changed, so each patch
 * names the test that fails without it, by file and part of the title, or the bench's scenario that slows down.
 * @typedef {{ name: string, swaps: Substitution[] } & ({ test: [string, string] } | { bench: string })} Patch
 */

/** @type {(file: string) => string} */
export const pi = (file) => join(piDir, "dist", file);
/** @type {(name: string, file: string) => string} */
export const dependency = (name, file) => join(packageDir(name, piDir), file);
/** @type {(file: string) => string} */
export const tui = (file) => dependency("@earendil-works/pi-tui", `dist/${file}`);
/** @type {(name: string) => string} */
export const ours = (name) => JSON.stringify(join(import.meta.dirname, "runtime", `${name}.ts`));
/** @type {(find: string, put: string) => Substitution} */
export const interactive = (find, put) => ({ file: pi("modes/interactive/interactive-mode.js"), find, put });
/**
 * An expression for a module of `extensions/`.
 * @type {(path: string) => string}
 */
export const feature = (path) => `require(${JSON.stringify(join(root, "extensions", `${path}.ts`))})`;

/**
 * Fails the build unless every substitution matches exactly once, so an upgrade cannot silently lose one.
 * @param {Substitution[]} substitutions
 * @returns {import("rolldown").Plugin}
 */
export function substitute(substitutions) {
  const pending = Map.groupBy(substitutions, ({ file }) => file);
  return {
    name: "substitute",
    load: {
      filter: { id: new RegExp(`^(${[...pending.keys()].join("|").replace(/[^\w/|-]/g, ".")})$`) },
      async handler(file) {
        const edits = pending.get(file) ?? [];
        pending.delete(file);
        return edited(file, await readFile(file, "utf8"), edits);
      },
    },
    buildEnd(error) {
      if (!error && pending.size > 0) throw new Error(`${[...pending.keys()].join(", ")} is no longer bundled`);
    },
  };
}

/**
 * In an ES module, a `require` in the new text becomes an import: a required module would run with all that it imports.
 * @param {string} file
 * @param {string} original
 * @param {Substitution[]} edits
 * @returns {string}
 */
function edited(file, original, edits) {
  const isCommonJs = original.includes("module.exports");
  /** @type {string[]} */
  const imports = [];
  /** @type {(call: string, specifier: string) => string} */
  const imported = (_call, specifier) =>
    `__added${imports.push(`import * as __added${imports.length + 1} from ${specifier};`)}`;
  let contents = original;
  for (const { find, put } of edits) {
    const pieces = contents.split(find);
    if (pieces.length !== 2) throw new Error(`${file} has ${pieces.length - 1} matches, not 1, for: ${find}`);
    contents = pieces.join(isCommonJs ? put : put.replace(/require\(("[^"]+")\)/g, imported));
  }
  return [contents, ...imports].join("\n");
}
