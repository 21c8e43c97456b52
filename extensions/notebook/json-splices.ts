import type { Node } from "jsonc-parser";
import type { Splice } from "#core/file-tools";

/** How a JSON file is written, so that new parts look like the old. */
export interface Layout {
  /** One level of indentation. Empty for a file on one line. */
  readonly unit: string;
  readonly colon: string;
  readonly comma: string;
}

export const endOf = (node: Node): number => node.offset + node.length;
export const keyOf = (property: Node): string => property.children?.[0]?.value;

export function layoutOf(text: string): Layout {
  const [, unit = "", colon = ": "] = text.match(/^\s*\{(?:\s*\n([ \t]*)|\s*)"[^"]*"(\s*: ?)/) ?? [];
  return { unit, colon, comma: !unit && colon.endsWith(" ") ? ", " : "," };
}

/** What goes before an item that lies `depth` levels down. */
function breakAt({ unit }: Layout, depth: number): string {
  return unit && `\n${unit.repeat(depth)}`;
}

/** `value` as JSON, for a place `depth` levels down. */
export function stringify(value: unknown, layout: Layout, depth: number): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const items = Object.entries(value).map(([key, item]) =>
    Array.isArray(value) ? stringify(item, layout, depth + 1) : property(key, item, layout, depth + 1),
  );
  return Array.isArray(value) ? `[${spread(items, layout, depth)}]` : `{${spread(items, layout, depth)}}`;
}

export function property(key: string, value: unknown, layout: Layout, depth: number): string {
  return JSON.stringify(key) + layout.colon + stringify(value, layout, depth);
}

function spread(items: readonly string[], layout: Layout, depth: number): string {
  if (items.length === 0) return "";
  return items.map((item) => breakAt(layout, depth + 1) + item).join(layout.comma) + breakAt(layout, depth);
}

/** Puts an item at `index` of the array or object `parent`, which lies `depth` levels down. */
export function insertItem(parent: Node, index: number, item: string, layout: Layout, depth: number): Splice {
  const separator = layout.comma + breakAt(layout, depth + 1);
  const [previous, next] = [parent.children?.[index - 1], parent.children?.[index]];
  if (next) return { start: next.offset, end: next.offset, text: item + separator };
  if (previous) return { start: endOf(previous), end: endOf(previous), text: separator + item };
  return { start: parent.offset + 1, end: endOf(parent) - 1, text: spread([item], layout, depth) };
}

/** Takes out the items at these indexes, each with one of its commas. */
export function removeItems(parent: Node, indexes: readonly number[]): Splice[] {
  const items = parent.children ?? [];
  const lastKept = items.findLastIndex((_item, index) => !indexes.includes(index));
  if (lastKept === -1) return [{ start: parent.offset + 1, end: endOf(parent) - 1, text: "" }];
  return items.flatMap((item, index) => {
    if (!indexes.includes(index)) return [];
    if (index < lastKept) return { start: item.offset, end: (items[index + 1] ?? item).offset, text: "" };
    return { start: endOf(items[index - 1] ?? item), end: endOf(item), text: "" };
  });
}
