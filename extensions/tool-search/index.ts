import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { ALIASES } from "#core/dialects/aliases";
import { noticeTexts } from "#core/notices";
import { type Guard, refuse } from "#core/pipeline";
import { plainLine } from "#core/safe-text";
import type { StartStep } from "#core/session";
import { textOf } from "#core/tool";
import { showReport } from "#ui/report";
import { namedIn, withCompanions } from "./companions.ts";
import { BUDGET, labelsIn, listNew } from "./listing.ts";
import { createLoadout, type Loadout, TOOL_SEARCH, type ToolPolicy } from "./loadout.ts";
import { createSearchTool } from "./tool.ts";

export interface ToolSearch {
  readonly restore: StartStep;
  /** Refuses a withheld tool on the routes that need no declaration, such as a script's call. */
  readonly guard: Guard;
  /** Loads those of the tools that are deferred, and the ones that are used with them. */
  load(names: readonly string[]): void;
}

const MAX_LISTED = 30;

const notHere = (name: string): string => `${name} is not available in this session. Go on without it.`;

/** Deferred tools: listed by name, and declared to the model only once it asks for them. */
export function installToolSearch(core: Core, policy: ToolPolicy = {}): ToolSearch {
  const { pi, notices } = core;
  const loadout = createLoadout(pi, policy);
  let announced = new Set<string>();

  function recall(ctx: ExtensionContext): void {
    announced = new Set(noticeTexts(ctx).flatMap(labelsIn));
  }
  function restore(ctx: ExtensionContext): void {
    loadout.restore(ctx);
    recall(ctx);
  }
  function announce(ctx: ExtensionContext): string | undefined {
    const listing = listNew(loadout.settle(ctx), announced, core.window.listingBytes(BUDGET));
    for (const label of labelsIn(listing ?? "")) announced.add(label);
    return listing;
  }

  core.tools.add(createSearchTool(loadout));
  pi.on("session_tree", (_event, ctx) => restore(ctx));
  notices.standing("deferred-tools", (ctx) => {
    recall(ctx);
    return announce(ctx);
  });
  notices.poll(announce);

  function load(names: readonly string[]): void {
    const active = pi.getActiveTools();
    const wanted = names.filter((name) => !active.includes(name));
    if (wanted.length > 0) loadout.load(withCompanions(wanted, loadout.unloaded()));
  }

  pi.on("message_end", ({ message }) => {
    if (message.role !== "toolResult") return undefined;
    const name = message.toolName;
    // pi answers a call to a tool that is not there itself, without a `tool_call` event.
    if (!message.isError || textOf(message.content) !== `Tool ${name} not found`) {
      return void load(namedIn(message, loadout.unloaded));
    }
    const text = policy.isWithheld?.(name) || ALIASES.has(name) ? notHere(name) : noSuchTool(name, pi.getActiveTools());
    return { message: { ...message, content: [{ type: "text", text }] } };
  });

  if (core.profile.kind === "main") {
    pi.registerCommand("tools-deferred", {
      description: "Show which deferred tools are loaded",
      handler: async (_args, ctx) => showReport(core.family, "Deferred tools", report(loadout, ctx)),
    });
  }

  return {
    restore,
    guard: ({ name }) => (policy.isWithheld?.(name) ? refuse(notHere(name)) : undefined),
    load,
  };
}

function noSuchTool(name: string, active: readonly string[]): string {
  const listed = active.length > MAX_LISTED ? [...active.slice(0, MAX_LISTED), "…"] : active;
  const more = active.includes(TOOL_SEARCH) ? ` ${TOOL_SEARCH} finds others by keyword.` : "";
  return `No tool is named ${name}. You have: ${listed.join(", ") || "none"}.${more}`;
}

function report(loadout: Loadout, ctx: ExtensionContext): string {
  const unloaded = loadout.settle(ctx).map(({ name }) => name);
  const loaded = loadout
    .available()
    .flatMap(({ name, exposure }) => (exposure === "deferred" && !unloaded.includes(name) ? name : []));
  const line = (title: string, names: string[]): string =>
    `${title} (${names.length}): ${plainLine(names.join(", ")) || "none"}`;
  return `${line("Loaded", loaded)}\n${line("Not loaded", unloaded)}`;
}
