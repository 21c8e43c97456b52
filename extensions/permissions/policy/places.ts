import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { displayPath, followLinks, isInside, isPresent } from "#core/paths";
import { names } from "#core/shell/options";
import type { Policy } from "./types.ts";

/** Whatever is written to these may be run later, by git, a shell, an editor, a build tool or an agent. */
export const PROTECTED_NAMES = names(`.git .claude .onecode .pi .vscode .idea .husky .cargo .devcontainer .yarn .mvn
  .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile .zshenv .zlogin .zlogout .profile .envrc
  .gitconfig .gitmodules .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml .bunfig.toml
  .bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml
  gradle-wrapper.properties maven-wrapper.properties .devcontainer.json .ripgreprc pyrightconfig.json
  .mcp.json .claude.json`);

const GATE_NAMES = names(".claude .onecode .pi .mcp.json .claude.json");

/** A path that a call names, which need not exist. */
export interface Place {
  /** Absolute, with `..` folded. */
  readonly written: string;
  /** With every link followed. */
  readonly real: string;
  /** `real`, also as it is reached through a working directory or a home that is itself a link. */
  readonly targets: readonly string[];
}

/** The place of a relative path below a folder, with no link on the way. */
export function below({ written, real, targets }: Place, path: string): Place {
  const add = (folder: string): string => (folder === "/" ? `/${path}` : `${folder}/${path}`);
  return { written: add(written), real: add(real), targets: targets.map(add) };
}

/** Where paths lie with respect to a policy. It remembers the links that it follows, so it serves one decision. */
export interface Places {
  locate(path: string, cwd?: string): Place;
  show(place: Place): string;
  isWorking(place: Place): boolean;
  isWorkingSpace(place: Place): boolean;
  isPlanFile(place: Place): boolean;
  isProtected(place: Place): boolean;
  /** The protected places that hold rules, hooks, servers or code of onecode's own. */
  isGateConfig(place: Place): boolean;
  /** The root, a directory just below it, the home, the project, or a parent of those. */
  isVital(place: Place): boolean;
  /** Whether git, started there, uses a working directory's own repository and so a configuration that is trusted. */
  isOwnRepository(place: Place): boolean;
}

export function createPlaces(policy: Policy): Places {
  const { cwd, projectRoot, home } = policy;
  const followed = new Map<string, string>();
  const follow = (path: string): string => {
    const real = followed.get(path) ?? (dirname(path) === path ? path : followLast(path));
    followed.set(path, real);
    return real;
  };
  // What is missing goes folder by folder, so that such paths share the work. So does `..`, which must follow any link.
  const followLast = (path: string): string => {
    if (!path.includes("..") && existsSync(path)) return followLinks(path);
    const own = join(follow(dirname(path)), basename(path));
    return isPresent(own) ? followLinks(own) : own;
  };
  const working = [cwd, ...policy.directories];
  let links: string[] | undefined;
  const within = (path: string, folders: readonly string[]): boolean =>
    folders.some((folder) => isInside(path, follow(folder)));
  const isPlanFile = ({ real }: Place): boolean => policy.planFile !== undefined && real === follow(policy.planFile);

  function isProtectedPath(path: string, own: string, listed: ReadonlySet<string>): boolean {
    // A session that works below a protected folder, as in a worktree, is not kept from its own files.
    const parent = isInside(path, own) ? dirname(own) : "";
    const guarded = policy.protectedPaths.flatMap((folder) => [folder, follow(folder)]);
    const lower = path.toLowerCase();
    if (guarded.some((folder) => isInside(lower, folder.toLowerCase()) && !isInside(parent, folder))) return true;
    const rest = lower.slice(parent.length).replace(/\/\.(?:claude|onecode)\/worktrees(?=\/)/g, "");
    if (listed.has(".gitconfig") && /\/\.config\/git(?:\/|$)/.test(rest)) return true;
    return rest.split("/").some((name) => listed.has(name));
  }
  const isAmong = ({ written, real }: Place, listed: ReadonlySet<string>): boolean =>
    isProtectedPath(written, cwd, listed) || isProtectedPath(real, follow(cwd), listed);

  return {
    locate(path, from = cwd) {
      const real = follow(isAbsolute(path) ? path : `${from}/${path}`);
      links ??= [...new Set([...working, projectRoot, home, "/tmp"])].filter((folder) => follow(folder) !== folder);
      const through = links.filter((link) => isInside(real, follow(link)));
      const targets = [real, ...through.map((link) => join(link, real.slice(follow(link).length)))];
      return { written: resolve(from, path), real, targets };
    },
    show({ written, real, targets }) {
      const shown = displayPath(written, cwd, home);
      return targets.includes(written) ? shown : `${shown} (a link to ${displayPath(real, cwd, home)})`;
    },
    isWorking: ({ real }) => within(real, working),
    isWorkingSpace: (place) => within(place.real, policy.workingSpace) || isPlanFile(place),
    isPlanFile,
    isProtected: (place) => isAmong(place, PROTECTED_NAMES),
    isGateConfig: (place) => isAmong(place, GATE_NAMES),
    isVital: ({ written, real }) =>
      dirname(written) === "/" ||
      dirname(real) === "/" ||
      [home, projectRoot, cwd].some((folder) => isInside(follow(folder), real)),
    isOwnRepository({ real }) {
      const roots = [...working, projectRoot].map(follow);
      if (!within(real, roots)) return false;
      for (let folder = real; ; folder = dirname(folder)) {
        if (isPresent(join(folder, ".git"))) return roots.includes(folder);
        if (isPresent(join(folder, "HEAD"))) return false; // It may be a bare repository.
        if (!within(dirname(folder), roots) || folder === "/") return true;
      }
    },
  };
}
