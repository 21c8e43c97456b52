// Joins modules so that each runs when one of its exports is first used, not when it is imported. A start needs about a
// third of them, and V8 neither compiles nor caches the rest. The price is that what a module does as it loads happens
// late or never: `RUN_AT_START` has the exceptions, and test/e2e/bundle.test.ts notices a new candidate.
import { posix } from "node:path";
import { minify, transform } from "rolldown/utils";

/** The first finds Node's modules in the background, and the second registers the image APIs. */
export const RUN_AT_START = /pi-ai\/dist\/(env-api-keys|providers\/images\/register-builtins)\.js$/;

/** What the bundler writes before a module's own code: its imports, among comments and directives. */
const HEADER =
  /^(?:(?:.*\brequire(?:\("[^"]+"\)|_runtime\.__toESM\(.*\));|\/\/ .*|"use strict";|Object\.defineProp.*;)\n)*/;
/** An import, or the wrapper that gives an imported CommonJS module its `default`. */
const BINDING = /^(?:(?:const|let|var) )?([\w$]+) = (require\("[^"]+"\)|require_runtime\.__toESM\(.*\));$/gm;
/** Left where an imported constant was inlined. */
const UNUSED_IMPORT = /^require\("[^"]+"\);$/gm;
const RELATIVE_REQUIRE = /\brequire\("(\.[^"]+)"\)/g;

/** A cycle among loading modules would read an export too early, so it throws. The tests call `loadAll` to rule one out. */
const LOADER = `
  const loaded = modules.map(() => undefined);
  const loading = new Set();
  function __load(id) { return loaded[id] ?? run(id); }
  function run(id) {
    if (loading.has(id)) throw new Error("Module " + id + " is used while it loads.");
    const exports = {};
    loading.add(id);
    try { modules[id](exports); } finally { loading.delete(id); }
    return (loaded[id] = exports);
  }
  first.forEach(__load);
  module.exports = { ...__load(0), loadAll: () => modules.forEach((_, id) => __load(id)) };`;

/**
 * @param {import("rolldown").OutputChunk[]} chunks CommonJS, one for each module. The first is the entry.
 * @returns {Promise<string>} The minified text of one file.
 */
export async function linkLazily(chunks) {
  const ids = new Map(chunks.map(({ fileName }, id) => [fileName, id]));
  const modules = await Promise.all(
    chunks.map(async ({ fileName, code }) => {
      const linked = (/** @type {string} */ text) =>
        text.replace(RELATIVE_REQUIRE, (call, path) => {
          const id = ids.get(posix.join(posix.dirname(fileName), path));
          return id === undefined ? call : `__load(${id})`;
        });
      return `function (exports) {\n${await deferImports(fileName, code, linked)}\n}`;
    }),
  );
  const first = [...ids].filter(([fileName]) => RUN_AT_START.test(fileName)).map(([, id]) => id);
  const text = `"use strict"; (() => { const first = [${first}], modules = [${modules}]; ${LOADER} })();`;
  return codeOf(await minify("main.cjs", text, { compress: { target: "node22.19" }, codegen: { asciiOnly: true } }));
}

/**
 * Moves each import to the places that use it.
 * @param {string} fileName
 * @param {string} code
 * @param {(text: string) => string} linked Turns each `require` of a module in the bundle into a call of the loader.
 * @returns {Promise<string>}
 */
async function deferImports(fileName, code, linked) {
  /** @type {Map<string, string>} */
  const uses = new Map();
  let kept = 0;
  /** @type {(line: string, name: string, value: string) => string} */
  const defer = (_line, name, value) => {
    const isWrapper = !value.startsWith("require(");
    const expression = isWrapper ? value.replace(/[\w$]+/g, (word) => uses.get(word) ?? word) : linked(value);
    const isInBundle = /^__load\(\d+\)$/.test(expression);
    uses.set(name, isInBundle ? expression : `(__kept${++kept} ??= ${expression})`);
    return isInBundle ? "" : `var __kept${kept};`;
  };
  const body = linked(code.replace(HEADER, (header) => header.replace(UNUSED_IMPORT, "").replace(BINDING, defer)));
  const define = Object.fromEntries(uses);
  return codeOf(await transform(fileName, body, { define, sourceType: "commonjs", tsconfig: false }));
}

/**
 * @param {{ code: string, errors: { message: string }[] }} result
 * @returns {string}
 */
function codeOf({ code, errors }) {
  if (errors.length > 0) throw new Error(errors.map(({ message }) => message).join("\n"));
  return code;
}
