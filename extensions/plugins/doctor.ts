import type { Check, CheckContext } from "#core/finding";
import { displayPath } from "#core/paths";
import type { Plugin } from "#core/plugin";
import { describeInstalled, describeMarketplace } from "./describe.ts";
import { enabledIn, takeInventory } from "./inventory.ts";
import { survey } from "./offers.ts";

/** What a session here would load, for the checks of the features that load the parts. */
export function enabledPlugins(context: CheckContext): Plugin[] {
  return enabledIn(takeInventory(context, "enabled"));
}

export const checkPlugins: Check = (context) => {
  const { host, project } = context;
  const { installed, findings } = takeInventory(context, "all");
  const found = survey(host);
  const plugins = installed.map((one) => {
    const place = one.read ? ` in ${displayPath(one.read.plugin.root, project.cwd, host.paths.home)}` : "";
    return [one.id, `${describeInstalled(one)}${place}`] as const;
  });
  const marketplaces = found.marketplaces.map(
    (known) => [`Marketplace ${known.name}`, describeMarketplace(known, found)] as const,
  );
  return { section: "Plugins", rows: [...plugins, ...marketplaces], findings: [...findings, ...found.findings] };
};
