import { dirname, extname } from "node:path";
import type { Family } from "#core/family";
import { displayPath, findProjectRoot, isInside } from "#core/paths";
import type { Plugins } from "#core/plugin";
import { availability, trustItem } from "./availability.ts";
import type { Definition } from "./built-in.ts";
import { type Checker, createChecker } from "./checker.ts";
import { loadDefinitions } from "./definitions.ts";
import { nearestRoot } from "./programs.ts";

const MAX_RUNNING = 8;

export type Lookup =
  | { readonly kind: "ready"; readonly checker: Checker }
  | { readonly kind: "none" | "missing" | "untrusted"; readonly problem: string };

/** The language servers of a main session and its children. Creating it reads and starts nothing. */
export interface LanguageServers {
  /** Undefined when they are switched off. */
  definitions(): readonly Definition[] | undefined;
  /** The server for a file. `cwd` is the asking session's, which may lie in a worktree. */
  lookup(path: string, cwd: string): Lookup;
  /** A line for each server that has been asked for. */
  statuses(): { name: string; text: string }[];
  /** Stops them all and forgets what was found, so that they start anew when needed. */
  reset(): Promise<void>;
}

export function createLanguageServers(family: Family, plugins: Plugins): LanguageServers {
  let loaded: ReturnType<typeof loadDefinitions> | undefined;
  /** By server and root, the one used longest ago first. */
  const found = new Map<string, { name: string; root: string; lookup: Lookup; wasTrusted: boolean }>();

  function definitions(): readonly Definition[] | undefined {
    loaded ??= loadDefinitions(family.host, family.settings, plugins());
    for (const { message, fix } of loaded.findings) family.warnOnce(`${message} ${fix}`);
    return loaded.servers;
  }

  function at(server: Definition, root: string, boundary: string): Lookup {
    const { name } = server;
    const key = `${name}\n${root}`;
    const isTrusted = family.isTrusted(trustItem(family.project(), name));
    let entry = found.get(key);
    found.delete(key);
    if (entry?.wasTrusted !== isTrusted) {
      void stop(entry?.lookup);
      const state = availability(server, { root, boundary, env: family.env() }, isTrusted);
      const lookup: Lookup =
        state.kind === "ready"
          ? { kind: "ready", checker: createChecker(family, { server, root, launch: state.launch }) }
          : { kind: state.kind, problem: `${name}: ${state.problem}` };
      entry = { name, root, lookup, wasTrusted: isTrusted };
    }
    found.set(key, entry);
    for (const [oldKey, { lookup }] of [...found]
      .filter(([, one]) => one.lookup.kind === "ready")
      .slice(0, -MAX_RUNNING)) {
      found.delete(oldKey);
      void stop(lookup);
    }
    return entry.lookup;
  }

  function lookup(path: string, cwd: string): Lookup {
    const extension = extname(path).toLowerCase();
    const servers = definitions()?.filter(({ languages }) => Object.hasOwn(languages, extension));
    if (!servers) return { kind: "none", problem: "Language servers are switched off" };
    const none: Lookup = { kind: "none", problem: `No language server is set up for ${extension || "such"} files` };
    if (servers.length === 0) return none;
    // The project first: a worktree or a nested repository inside it holds its code too.
    const boundary = [family.project().root, findProjectRoot(cwd)].find((top) => isInside(path, top));
    if (!boundary || path.includes("/node_modules/", boundary.length)) {
      return { kind: "none", problem: "Only the project's own files are checked" };
    }
    let first: Lookup | undefined;
    for (const server of servers) {
      const result = at(
        server,
        nearestRoot(dirname(path), boundary, [...server.rootMarkers, ".git"]) ?? boundary,
        boundary,
      );
      if (result.kind === "ready") return result;
      first ??= result;
    }
    return first ?? none;
  }

  return {
    definitions,
    lookup,
    statuses: () =>
      [...found.values()].map(({ name, root, lookup }) => {
        const short = (path: string): string => displayPath(path, family.project().cwd, family.host.paths.home);
        if (lookup.kind !== "ready") return { name, text: lookup.problem };
        const { status, target } = lookup.checker;
        return { name, text: `${name}: ${status()}, in ${short(root)}/ (${short(target.launch.file)})` };
      }),
    async reset() {
      const all = [...found.values()];
      found.clear();
      loaded = undefined;
      await Promise.all(all.map(({ lookup }) => stop(lookup)));
    },
  };
}

async function stop(lookup: Lookup | undefined): Promise<void> {
  if (lookup?.kind === "ready") await lookup.checker.stop();
}
