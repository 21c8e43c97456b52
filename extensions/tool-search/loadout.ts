import type { ExtensionAPI, ExtensionContext, ToolInfo } from "@earendil-works/pi-coding-agent";
import { isObject } from "#core/json";

export const TOOL_SEARCH = "tool_search";
/** Records active tools that were withheld, so that they come back if a later run no longer withholds them. */
const WITHDRAWN_ENTRY = "onecode:withdrawn-tools";

/** Both are asked before every request, so their answers may change. They get our tool names, and must be quick. */
export interface ToolPolicy {
  /** The session does not have this tool at all: it is not declared, listed, found or run. */
  readonly isWithheld?: (name: string) => boolean;
  /** This deferred tool is declared without a search. */
  readonly startsLoaded?: (name: string, ctx: ExtensionContext) => boolean;
}

/** Which tools the model has. pi records the active ones in the conversation, and restores them from there. */
export interface Loadout {
  /** Those that are active or can be loaded. */
  available(): ToolInfo[];
  /** The names of those that can be loaded and are not. */
  unloaded(): string[];
  /** Makes them active from the next request on. Returns those that were not. */
  load(names: readonly string[]): string[];
  /** Applies the policy, and returns the deferred tools that are left to load. */
  settle(ctx: ExtensionContext): ToolInfo[];
  /** Call when the branch has changed. */
  restore(ctx: ExtensionContext): void;
}

export function createLoadout(pi: ExtensionAPI, { isWithheld, startsLoaded }: ToolPolicy): Loadout {
  /** Declared earlier on the branch. pi forgets those whose server has not connected by the first request. */
  let declared = new Set<string>();
  let withdrawn = new Set<string>();

  function load(names: readonly string[]): string[] {
    if (names.length === 0) return [];
    const active = pi.getActiveTools();
    const added = names.filter((name) => !active.includes(name) && !isWithheld?.(name));
    if (added.length > 0) pi.setActiveTools([...active, ...added]);
    return added;
  }

  function withdraw(): void {
    const active = pi.getActiveTools();
    const gone = active.filter((name) => isWithheld?.(name));
    if (gone.length > 0) pi.setActiveTools(active.filter((name) => !gone.includes(name)));
    else if (withdrawn.size === 0) return;
    const back = [...withdrawn].filter((name) => !isWithheld?.(name));
    load(back);
    const next = withdrawn.difference(new Set(back)).union(new Set(gone));
    if (next.symmetricDifference(withdrawn).size > 0) pi.appendEntry(WITHDRAWN_ENTRY, { version: 1, names: [...next] });
    withdrawn = next;
  }

  function available(): ToolInfo[] {
    const active = new Set(pi.getActiveTools());
    return pi
      .getAllTools()
      .filter(({ name, exposure }) => (exposure === "deferred" || active.has(name)) && !isWithheld?.(name));
  }

  function loadable(active: readonly string[]): ToolInfo[] {
    return pi
      .getAllTools()
      .filter(({ name, exposure }) => exposure === "deferred" && !active.includes(name) && !isWithheld?.(name));
  }

  return {
    available,
    unloaded: () => loadable(pi.getActiveTools()).map(({ name }) => name),
    load,
    settle(ctx) {
      withdraw();
      const active = pi.getActiveTools();
      const unloaded = loadable(active);
      // Without tool_search nothing could load a tool later.
      const isDue = (name: string): boolean =>
        declared.delete(name) || !active.includes(TOOL_SEARCH) || startsLoaded?.(name, ctx) === true;
      const loaded = new Set(load(unloaded.map(({ name }) => name).filter(isDue)));
      return unloaded.filter(({ name }) => !loaded.has(name));
    },
    restore(ctx) {
      declared = new Set();
      withdrawn = new Set();
      for (const entry of ctx.sessionManager.getBranch()) {
        if (entry.type === "message" && entry.message.role === "system") {
          for (const { name } of entry.message.toolsAdded ?? []) declared.add(name);
        } else if (entry.type === "custom" && entry.customType === WITHDRAWN_ENTRY && isObject(entry.data)) {
          if (Array.isArray(entry.data.names)) withdrawn = new Set(entry.data.names.map(String));
        }
      }
    },
  };
}
