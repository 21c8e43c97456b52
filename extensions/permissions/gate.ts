import type { Layer } from "#core/config/layers";
import type { Controls, Modes } from "#core/controls";
import type { Family } from "#core/family";
import { type Configured, type Directory, readConfigured } from "./load.ts";
import { startingMode, whyUnavailable } from "./modes.ts";
import { parseRules, type Rule } from "./policy/rules.ts";
import type { Mode, Policy } from "./policy/types.ts";

const THIS_SESSION = "this session";

interface Grants {
  rules: Rule[];
  directories: Directory[];
}

/** What outlives a family: `/clear` keeps the mode, and `/reload` the session's grants. None of it is saved. */
export interface GateMemory {
  /** Unset until the first session starts. */
  mode?: Mode;
  beforePlan?: Mode;
  /** Whether this run has been in bypassPermissions, which puts that mode into the cycle. */
  bypassed?: boolean;
  readonly grantsBySession: Map<string, Grants>;
}

export function createGateMemory(): GateMemory {
  return { grantsBySession: new Map() };
}

/** The rules, grants and mode that a main session shares with its children. */
export interface Gate extends Modes, Pick<Controls, "sessionGrants" | "addedDirectories"> {
  /** Settles the starting mode, once trust is settled. */
  start(): void;
  configured(): Configured;
  /** Everything in force, for a session that works in the starting directory. */
  policy(): Policy;
  /** Throws, saying why, if that mode cannot be used. `from` is the mode being left, if not the present one. */
  setMode(mode: Mode, from?: Mode): void;
  /** Allows these rules for the session, or until the function that it returns is called. Bad rules allow nothing. */
  grant(rules: readonly string[], source?: string): () => void;
  /** Withdraws a grant or an added directory. */
  revoke(granted: Rule | Directory): void;
  addDirectory(path: string): void;
  /** Besides the starting directory. */
  directories(): Directory[];
}

export function createGate(family: Family, memory: GateMemory): Gate {
  const { host, settings } = family;
  const modeListeners: ((mode: Mode) => void)[] = [];
  const configured = watchConfigured(family);

  function grants(): Grants {
    const known = memory.grantsBySession.get(family.folder()) ?? { rules: [], directories: [] };
    memory.grantsBySession.set(family.folder(), known);
    return known;
  }

  /** Asked each time, because settings that disable a mode can arrive while it is in use. */
  function mode(): Mode {
    return !memory.mode || whyUnavailable(memory.mode, settings) ? "default" : memory.mode;
  }

  function setMode(next: Mode, from = memory.mode): void {
    const obstacle = whyUnavailable(next, settings);
    if (obstacle) throw new Error(`The mode is unchanged, because ${obstacle}.`);
    if (next === "plan" && from !== "plan") memory.beforePlan = from;
    memory.mode = next;
    memory.bypassed ||= next === "bypassPermissions";
    for (const listener of modeListeners) listener(next);
  }

  function grant(texts: readonly string[], source = THIS_SESSION): () => void {
    const { rules } = parseRules("allow", texts, { source, anchor: family.project().root, granted: true });
    grants().rules.push(...rules);
    return () => rules.forEach(revoke);
  }

  function revoke(granted: Rule | Directory): void {
    const own = grants();
    own.rules = own.rules.filter((rule) => rule !== granted);
    own.directories = own.directories.filter((directory) => directory !== granted);
  }

  const directories = (): Directory[] => [...configured().directories, ...grants().directories];

  return {
    start() {
      if (memory.mode) return;
      const start = startingMode(host, settings);
      for (const { message, fix } of start.findings) family.warn(`${message} ${fix}`);
      setMode(start.mode);
      grant(host.options.sessionGrants ?? []);
    },
    configured,
    policy() {
      const { policy, managedOnly } = configured();
      const granted = managedOnly ? [] : grants().rules;
      return {
        ...policy,
        rules: granted.length > 0 ? [...policy.rules, ...granted] : policy.rules,
        mode: mode(),
        directories: [...directories().map(({ path }) => path), family.folder()],
        workingSpace: [...policy.workingSpace, family.scratchFolder()],
        planFile: family.planFile(),
      };
    },
    mode,
    setMode,
    onModeChange: (listener) => void modeListeners.push(listener),
    modeBeforePlan: () =>
      !memory.beforePlan || whyUnavailable(memory.beforePlan, settings) ? "default" : memory.beforePlan,
    offersAuto: ({ model, modelRegistry }) =>
      model !== undefined && modelRegistry.hasConfiguredAuth(model) && !whyUnavailable("auto", family.settings),
    offersBypass: () =>
      Boolean(memory.bypassed || host.options.skipPermissions || host.options.offerBypass) &&
      !whyUnavailable("bypassPermissions", settings),
    grant,
    sessionGrants: () => grants().rules.flatMap(({ text, origin }) => (origin.source === THIS_SESSION ? text : [])),
    revoke,
    addDirectory: (path) => void grants().directories.push({ path, source: THIS_SESSION }),
    directories,
    addedDirectories: () => grants().directories.map(({ path }) => path),
  };
}

/** Parses the rules again whenever the settings have been reloaded, and warns once about each problem. */
function watchConfigured({ host, settings, project, warnOnce }: Family): () => Configured {
  let cache: { layers: readonly Layer[]; configured: Configured } | undefined;
  return () => {
    const layers = settings.layers();
    if (cache?.layers === layers) return cache.configured;
    cache = { layers, configured: readConfigured(host, project(), settings) };
    const unreadable = settings.findings().filter(({ level }) => level === "error");
    for (const { level, message, fix } of [...unreadable, ...cache.configured.findings]) {
      const effect = level === "error" ? " It may hold deny rules, so nothing runs unasked." : "";
      warnOnce(`${message}${effect} ${fix}`.trim());
    }
    return cache.configured;
  };
}
