/** A transcript is a tree of rows, linked by `parentUuid`. This finds the conversation in it. */
import { isObject, type JsonObject } from "#core/json";
import { contentOf, typedPrompt } from "./prompts.ts";

/** One reply of the model. It is stored as a row for each block, and its calls' results hang off different rows. */
export interface Reply {
  readonly kind: "reply";
  readonly rows: JsonObject[];
  /** The `tool_result` blocks, by the id of their call. */
  readonly results: Map<unknown, JsonObject>;
}

export type Step = Reply | { readonly kind: "row"; readonly row: JsonObject };

interface Node {
  readonly row: JsonObject;
  parent: Node | undefined;
  /** The reply that it is a block or a result of. */
  reply: Reply | undefined;
}

/** The active branch from its last compaction on, oldest first. */
export async function activeBranch(rows: AsyncIterable<JsonObject> | Iterable<JsonObject>): Promise<Step[]> {
  const nodes = new Map<unknown, Node>();
  const replyOf = createGrouper();
  let leaf: Node | undefined;
  for await (const row of rows) {
    if (row.type === "last-prompt") leaf = nodes.get(row.leafUuid) ?? leaf;
    if (typeof row.uuid !== "string" || !("parentUuid" in row) || row.isSidechain === true) continue;
    if (nodes.has(row.uuid)) continue;
    // A parent that is missing was on a damaged line, and most likely followed the row before it.
    const parent = row.parentUuid === null || isBoundary(row) ? undefined : (nodes.get(row.parentUuid) ?? leaf);
    const node = { row, parent, reply: replyOf(row) };
    nodes.set(row.uuid, node);
    // Rows of other types link the tree, but may hang off any part of it.
    if (["user", "assistant", "system", "attachment"].includes(String(row.type))) leaf = node;
  }

  const seen = new Set<Reply>();
  return [...new Set(withPreserved(pathTo(leaf), nodes))].flatMap(({ row, reply }): Step[] => {
    const isNew = reply !== undefined && !seen.has(reply);
    if (reply) seen.add(reply);
    return [...(isNew ? [reply] : []), ...(row.type === "assistant" ? [] : [{ kind: "row" as const, row }])];
  });
}

/** Gives each row, in the order of the file, the reply that it belongs to. */
function createGrouper(): (row: JsonObject) => Reply | undefined {
  const byCall = new Map<unknown, Reply>();
  let open: { key: unknown; reply: Reply } | undefined;
  return (row) => {
    const blocks = contentOf(row);
    if (row.type === "assistant") {
      // Some gateways give every reply the same message id.
      const key = row.requestRef ?? row.requestId ?? (isObject(row.message) ? row.message.id : undefined) ?? row.uuid;
      if (!open || open.key !== key) open = { key, reply: { kind: "reply", rows: [], results: new Map() } };
      open.reply.rows.push(row);
      for (const { type, id } of blocks) if (type === "tool_use") byCall.set(id, open.reply);
      return open.reply;
    }
    const results = blocks.filter(({ type }) => type === "tool_result");
    for (const result of results) byCall.get(result.tool_use_id)?.results.set(result.tool_use_id, result);
    if (isBoundary(row) || (row.type === "user" && typedPrompt(row))) open = undefined;
    return byCall.get(results[0]?.tool_use_id);
  };
}

function isBoundary({ type, subtype }: JsonObject): boolean {
  return type === "system" && subtype === "compact_boundary";
}

/** It ends, because a parent always comes earlier in the file. */
function pathTo(leaf: Node | undefined): Node[] {
  const path: Node[] = [];
  for (let node = leaf; node; node = node.parent) path.push(node);
  return path.reverse();
}

/** A compaction can keep some earlier rows. Its boundary names them, and the row that they now follow. */
function withPreserved(path: Node[], nodes: ReadonlyMap<unknown, Node>): Node[] {
  const metadata = path[0]?.row.compactMetadata;
  const kept = isObject(metadata) ? (metadata.preservedMessages ?? metadata.preservedSegment) : undefined;
  if (!isObject(kept)) return path;
  const toTail = pathTo(nodes.get(kept.tailUuid));
  const head = toTail.findIndex(({ row }) => row.uuid === kept.headUuid);
  const segment = head < 0 ? [] : toTail.slice(head);
  const preserved = Array.isArray(kept.uuids) ? kept.uuids.flatMap((uuid) => nodes.get(uuid) ?? []) : segment;
  return path.flatMap((node) => (node.row.uuid === kept.anchorUuid ? [node, ...preserved] : node));
}
