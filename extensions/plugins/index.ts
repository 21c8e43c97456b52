import { mkdirSync } from "node:fs";
import { delimiter } from "node:path";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { Family } from "#core/family";
import type { Plugin, Plugins } from "#core/plugin";
import type { StartStep } from "#core/session";
import { runCommand } from "./command.ts";
import { enabledIn, takeInventory } from "./inventory.ts";

export interface FamilyPlugins {
  readonly enabled: Plugins;
  /** Reads them, once trust is settled. They stay the same until `/reload`. */
  load(): void;
}

export function createPlugins(family: Family): FamilyPlugins {
  const { host, settings, warn } = family;
  let enabled: readonly Plugin[] = [];
  // At the end of PATH, so that no plugin stands in for a program that the gate knows to be harmless.
  family.extendEnv(({ PATH }) => {
    const folders = enabled.flatMap(({ bin }) => bin).filter((folder) => !folder.includes(delimiter));
    return folders.length > 0 ? { PATH: [PATH, ...folders].filter(Boolean).join(delimiter) } : {};
  });
  return {
    enabled: () => enabled,
    load() {
      const inventory = takeInventory({ host, settings, project: family.project() }, "enabled");
      for (const { level, message, fix } of inventory.findings) if (level !== "info") warn(`${message} ${fix}`);
      enabled = enabledIn(inventory);
      for (const { name, env } of enabled) {
        try {
          mkdirSync(env.CLAUDE_PLUGIN_DATA, { recursive: true, mode: 0o700 });
        } catch (error) {
          warn(`The plugin ${name} has no folder for its data: ${errorMessage(error)}`);
        }
      }
    },
  };
}

export function installPlugins(core: Core, plugins: FamilyPlugins): { load?: StartStep } {
  if (core.profile.kind !== "main") return {};
  // Plugins' own instructions say `/plugin install`.
  for (const name of ["plugins", "plugin"]) {
    core.pi.registerCommand(name, {
      description: name === "plugins" ? "Find, install and manage plugins" : "The same as /plugins",
      handler: (args, ctx) => runCommand(core, args, ctx),
    });
  }
  return { load: plugins.load };
}
