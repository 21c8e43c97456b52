/** Stands in for pi's readers of a provider's data file. See `../catalog.mjs`. */
type Model = Record<string, unknown> & { id: string };

interface Catalog {
  /** In a model, each of these is a place in `values`. */
  readonly fields: readonly string[];
  readonly values: readonly unknown[];
  readonly files: Readonly<Record<string, Partial<Record<string, Model[]>>>>;
}

const { fields, values, files }: Catalog = require("./catalog.json");

function reader(type: string): (provider: string, file: string) => Record<string, Model> {
  return (_provider, file) => {
    const byId: Record<string, Model> = {};
    for (const model of files[file]?.[type] ?? []) {
      for (const field of fields) {
        const place = model[field];
        if (typeof place === "number") model[field] = values[place];
      }
      byId[model.id] = model;
    }
    return byId;
  };
}

export const flattenChatModelCatalog = reader("chat");
export const flattenImageModelCatalog = reader("image");
export const flattenClassifierModelCatalog = reader("classifier");
