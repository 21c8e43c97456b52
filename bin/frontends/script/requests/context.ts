import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Controls } from "#core/controls";
import type { Core } from "#core/core";
import type { JsonObject } from "#core/json";
import type { Parts } from "../parts.ts";
import type { Queue } from "../queue.ts";

export interface MainSession {
  readonly core: Core;
  readonly ctx: ExtensionContext;
  readonly controls: Controls;
}

export interface RequestContext extends MainSession, Parts {
  readonly queue: Queue;
  /** Starts every feature anew, as `/reload` does. Throws during a turn. */
  reload(): Promise<MainSession>;
}

/** By subtype. Each returns its response, or throws. */
export type Handlers = Readonly<
  Record<string, (request: JsonObject, context: RequestContext) => JsonObject | Promise<JsonObject>>
>;

export function textField(request: JsonObject, field: string): string {
  const value = request[field];
  if (typeof value !== "string") throw new Error(`${request.subtype} needs "${field}", as text.`);
  return value;
}
