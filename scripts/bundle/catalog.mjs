// pi's catalog of some 2,000 models is read at every start. As JSON it parses several times faster than as code, and
// writing the parts that models share only once halves it. `runtime/catalog.ts` puts them together again.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { packageDir, piDir } from "./packages.mjs";

const DATA = join(packageDir("@earendil-works/pi-ai", piDir), "dist/providers/data");
const READER = join(import.meta.dirname, "runtime/catalog.ts");
const SHARED_FIELDS = ["baseUrl", "compat", "cost", "input", "inputLimits", "thinkingLevelMap"];

/** @typedef {Record<string, unknown> & { type: string }} Model */

/** @returns {string} The text of `catalog.json`, in ASCII: one wider character would double its memory. */
export function catalogJson() {
  /** @type {Map<string, number>} */
  const places = new Map();
  /** @type {(model: Model) => Model} */
  const share = (model) => {
    for (const field of SHARED_FIELDS.filter((name) => name in model)) {
      const text = JSON.stringify(model[field]);
      if (!places.has(text)) places.set(text, places.size);
      model[field] = places.get(text);
    }
    return model;
  };
  const files = readdirSync(DATA)
    .filter((name) => !name.startsWith("."))
    .map((name) => {
      /** @type {Model[]} */
      const models = Object.values(JSON.parse(readFileSync(join(DATA, name), "utf8"))).flatMap(Object.values);
      return [name, Object.groupBy(models.map(share), ({ type }) => type)];
    });
  const values = [...places.keys()].map((text) => JSON.parse(text));
  return JSON.stringify({ fields: SHARED_FIELDS, values, files: Object.fromEntries(files) }).replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/**
 * Has each `<provider>.models.js` of pi take its models from `catalog.json`: its data file stands for its own name.
 * @returns {import("rolldown").Plugin}
 */
export function useCatalog() {
  return {
    name: "catalog",
    resolveId: {
      filter: { id: /^\.\.\/model-catalog\.js$/ },
      handler: (_id, importer) => (importer?.endsWith(".models.js") ? READER : undefined),
    },
    load: {
      filter: { id: /pi-ai\/dist\/providers\/data\/[^/.]+\.json$/ },
      handler: (id) => ({ code: `export default ${JSON.stringify(basename(id))};`, moduleType: "js" }),
    },
  };
}
