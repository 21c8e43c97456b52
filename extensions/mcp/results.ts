import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type CallToolResult, type LlmContent, toMcpModelContent } from "@earendil-works/pi-mcp";
import type { Server } from "./server.ts";

/** A provider refuses the whole conversation over one image of another type. */
const IMAGE_TYPES = /^image\/(png|jpeg|gif|webp)$/;

/** A result for the model. Binary data goes to an owner-only file in `folder`, and the pipeline spills long text. */
export async function modelContent(
  server: Server,
  result: Pick<CallToolResult, "content" | "structuredContent">,
  folder: string,
): Promise<LlmContent[]> {
  async function saveOutput(data: string | Uint8Array, extension: string): Promise<string> {
    const file = join(folder, `mcp-${randomUUID().slice(0, 8)}${extension}`);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(file, data, { mode: 0o600 });
    return file;
  }
  const readResourceTool = server.offer()?.hasResources ? "read_mcp_resource" : undefined;
  const parts = await toMcpModelContent(server.config.name, result, { saveOutput, readResourceTool });
  const fit = parts.map(async (part): Promise<LlmContent> => {
    if (part.type !== "image" || IMAGE_TYPES.test(part.mimeType)) return part;
    const file = await saveOutput(Buffer.from(part.data, "base64"), ".bin");
    return { type: "text", text: `[An image of type ${part.mimeType}, saved to ${file}]` };
  });
  return parts.length > 0 ? Promise.all(fit) : [{ type: "text", text: "The server returned nothing." }];
}
