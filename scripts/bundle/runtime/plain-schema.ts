const made = new WeakMap<object, { text: string; copy: object }>();
const copies = new WeakSet<object>();

/** A tool's schema as plain JSON. It is the same object for as long as the schema is the same. */
export function plainSchema(schema: object): object {
  if (copies.has(schema)) return schema;
  const text = JSON.stringify(schema);
  const earlier = made.get(schema);
  if (earlier?.text === text) return earlier.copy;
  const copy: object = JSON.parse(text);
  made.set(schema, { text, copy });
  copies.add(copy);
  return copy;
}
