import { setTimeout as sleep } from "node:timers/promises";
import { type McpClient, McpError, STATELESS_PROTOCOL_VERSION, type Tool } from "@earendil-works/pi-mcp";
import { isObject, type JsonObject } from "#core/json";

const MAX_PAGES = 100;
const RELISTEN_MS = 5000;

const CHANGES = ["notifications/tools/list_changed", "notifications/prompts/list_changed"];

export interface Prompt {
  readonly name: string;
  readonly description: unknown;
  readonly parameters: readonly { readonly name: string; readonly required: boolean }[];
}

/** What a server has. Resources are listed only on demand, since there can be a drive full of them. */
export interface Offer {
  readonly tools: readonly Tool[];
  readonly prompts: readonly Prompt[];
  readonly hasResources: boolean;
  readonly instructions?: string;
}

function named(list: unknown): (JsonObject & { name: string })[] {
  return (Array.isArray(list) ? list : []).filter((item) => isObject(item) && typeof item.name === "string");
}

/** Every named item of a list that pi's client has no method for. */
export async function listAll(
  ask: (params: JsonObject) => Promise<unknown>,
  key: string,
): Promise<(JsonObject & { name: string })[]> {
  const items: ReturnType<typeof named> = [];
  let params: JsonObject = {};
  for (let page = 0; page < MAX_PAGES; page++) {
    const result = await ask(params);
    if (!isObject(result)) break;
    items.push(...named(result[key]));
    if (!result.nextCursor || result.nextCursor === params.cursor) break;
    params = { cursor: result.nextCursor };
  }
  return items;
}

/** Some servers declare a capability and then refuse its list, which is no reason to lose the rest. */
export function noneIfRefused(error: unknown): never[] {
  if (error instanceof McpError) return [];
  throw error;
}

async function readOffer(client: McpClient): Promise<Offer> {
  const { tools, prompts, resources } = client.serverCapabilities ?? {};
  const [toolList, promptList] = await Promise.all([
    tools ? client.listTools() : [],
    prompts ? listAll((params) => client.request("prompts/list", params), "prompts").catch(noneIfRefused) : [],
  ]);
  return {
    tools: [...new Map(toolList.map((tool) => [tool.name, tool])).values()],
    prompts: promptList.map((prompt) => ({
      name: prompt.name,
      description: prompt.description ?? prompt.title,
      parameters: named(prompt.arguments).map(({ name, required }) => ({ name, required: required === true })),
    })),
    hasResources: resources !== undefined,
    instructions: client.instructions,
  };
}

/** Reads the offer now and after each change. `settled` resolves when no reading is due, and rejects as the last did. */
export function followOffer(client: McpClient, onOffer: (offer: Offer) => void): { settled(): Promise<void> } {
  let isDue = false;
  let reading = Promise.resolve();
  function read(): void {
    if (isDue) return;
    isDue = true;
    const next = async (): Promise<void> => {
      isDue = false;
      onOffer(await readOffer(client));
    };
    reading = reading.then(next, next);
    reading.catch(() => undefined); // The earlier offer stands.
  }
  for (const method of CHANGES) client.onNotification(method, read);
  read();
  if (client.protocolVersion === STATELESS_PROTOCOL_VERSION) void subscribe(client, read);
  return { settled: () => reading };
}

/** The stateless revision sends changes only to a subscriber. */
async function subscribe(client: McpClient, read: () => void): Promise<void> {
  const { tools, prompts } = client.serverCapabilities ?? {};
  if (!tools?.listChanged && !prompts?.listChanged) return;
  try {
    while (client.connectionState === "connected") {
      await (await client.listen({ toolsListChanged: true, promptsListChanged: true })).closed;
      await sleep(RELISTEN_MS, undefined, { ref: false });
      read();
    }
  } catch {
    // The lists then stay as they are until the next connection.
  }
}
