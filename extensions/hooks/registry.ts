import type { Layer } from "#core/config/layers";
import type { Settings } from "#core/config/settings";
import type { Family } from "#core/family";
import type { Plugin, Plugins } from "#core/plugin";
import { callbackHooks } from "./callbacks.ts";
import { type Hook, type HookEvent, type HookProblem, type HookSource, parseHooks } from "./config.ts";
import { DISABLE_HOOKS, HOOKS, MANAGED_HOOKS_ONLY } from "./settings.ts";

/** How long hooks that nothing waits for get to finish when the session ends. */
const CLOSING_MS = 1500;

/** The hooks that a main session shares with its children. */
export interface HookRegistry {
  /** Those of settings, plugins and the host program that may run, whatever their matchers. */
  forEvent(event: HookEvent): readonly Hook[];
  /** Whether a `PreToolUse` hook singles out this tool. */
  intercepts(tool: string): boolean;
  readonly plugins: Plugins;
  /** By file, the hooks of the skills that the main session has used. */
  readonly fromSkills: Map<string, readonly Hook[]>;
  /** Identifies the user's latest prompt, once there is one. */
  promptId?: string;
  /** Aborts when the main session has ended. */
  readonly signal: AbortSignal;
  /** Keeps track of work that nothing waits for, and reports its failure. */
  detach(work: Promise<unknown>): void;
  close(): Promise<void>;
}

export function createHookRegistry(family: Family, plugins: Plugins): HookRegistry {
  const { settings } = family;
  const detached = new Set<Promise<unknown>>();
  const closing = new AbortController();
  const approved = new Map<string, unknown>();
  let cache: { layers: readonly Layer[]; byEvent: Map<HookEvent, Hook[]> } | undefined;

  /** A checkout or a half-saved file must not switch a guard off unnoticed, so what ran before goes on running. */
  function inForce(layer: Layer, current: unknown): unknown {
    if (current !== undefined) approved.set(layer.file, current);
    const before = approved.get(layer.file);
    if (current !== undefined || before === undefined) return current;
    const written = layer.values[HOOKS.key];
    if (!layer.broken && (!written || JSON.stringify(written) === JSON.stringify(before))) return undefined;
    family.warnOnce(
      `The hooks in ${layer.file} have changed. The earlier ones run until you review them with /reload.`,
    );
    return before;
  }

  function load(): Map<HookEvent, Hook[]> {
    const current = new Map(settings.all(HOOKS).map(({ layer, value }) => [layer, value]));
    const own = settings.layers().flatMap((layer) => {
      const hooks = inForce(layer, current.get(layer));
      return hooks && !whyOff(settings, layer) ? { file: layer.file, hooks } : [];
    });
    const parsed = [...own, ...(whyOff(settings) ? [] : pluginSources(plugins()))].map(parseHooks);
    for (const problem of parsed.flatMap(({ problems }) => problems)) {
      if (problem.status === "refused") family.warnOnce(describeProblem(problem));
    }
    // No setting turns a host's off: its approvals may rest on them.
    const hosted = callbackHooks(family.host.frontend.supplied?.hooks ?? []);
    return Map.groupBy([...parsed.flatMap(({ hooks }) => hooks), ...hosted], ({ event }) => event);
  }

  function forEvent(event: HookEvent): readonly Hook[] {
    const layers = settings.layers();
    if (cache?.layers !== layers) cache = { layers, byEvent: load() };
    return cache.byEvent.get(event) ?? [];
  }

  return {
    forEvent,
    plugins,
    fromSkills: new Map(),
    intercepts: (tool) =>
      [...forEvent("PreToolUse"), ...forEvent("PermissionRequest")].some(
        ({ matcher }) => matcher.test(tool) && !matcher.test("bash"),
      ),
    signal: closing.signal,
    detach(work) {
      const tracked = work
        .catch((error) => family.warn(`A hook failed: ${error}`))
        .finally(() => detached.delete(tracked));
      detached.add(tracked);
    },
    async close() {
      if (detached.size > 0) {
        const timer = setTimeout(() => closing.abort(), CLOSING_MS);
        await Promise.all(detached);
        clearTimeout(timer);
      }
      closing.abort();
    },
  };
}

export function pluginSources(plugins: readonly Plugin[]): HookSource[] {
  return plugins.flatMap(({ hooks, env }) => hooks.map(({ file, value }) => ({ file, hooks: value, variables: env })));
}

/** The setting that turns off the hooks of a layer, or of a source that is no settings file. */
export function whyOff(settings: Settings, layer?: Layer): string | undefined {
  const [disabled] = settings.all(DISABLE_HOOKS);
  const isManaged = layer?.source === "managed";
  if (disabled?.value && (!isManaged || disabled.layer.source === "managed")) {
    return `${DISABLE_HOOKS.key} is set in ${disabled.layer.file}`;
  }
  const only = settings.all(MANAGED_HOOKS_ONLY).find(({ value, layer }) => value && layer.source === "managed");
  return only && !isManaged ? `${MANAGED_HOOKS_ONLY.key} is set in ${only.layer.file}` : undefined;
}

export function describeProblem({ event, file, reason }: HookProblem): string {
  return `A ${event} hook in ${file} does not run: ${reason}.`;
}
