import { errorMessage } from "#core/errors";
import type { Finding } from "#core/finding";
import type { Host } from "#core/host";
import {
  claudeMarketplaces,
  type Entry,
  type Marketplace,
  type MarketplaceCatalog,
  ownMarketplaces,
  readCatalog,
} from "./marketplace.ts";
import { readStore } from "./store.ts";

/** A plugin that can be installed. */
export interface Offer {
  readonly id: string;
  readonly entry: Entry;
  readonly marketplace: Marketplace;
  readonly catalog: MarketplaceCatalog;
}

export interface Survey {
  /** Ours, and those of Claude Code's that have another name. */
  readonly marketplaces: readonly Marketplace[];
  readonly offers: readonly Offer[];
  readonly findings: readonly Finding[];
}

/** Reads every marketplace as it is on the disk. Never throws. */
export function survey(host: Host): Survey {
  const findings: Finding[] = [];
  function attempt<T>(read: () => T[], explain: (cause: string) => string, fix: string): T[] {
    try {
      return read();
    } catch (error) {
      findings.push({ level: "warning", area: "plugins", message: explain(errorMessage(error)), fix });
      return [];
    }
  }
  const known = [() => ownMarketplaces(host, readStore(host)), () => claudeMarketplaces(host)].flatMap((read) =>
    attempt(read, (cause) => `${cause} Its marketplaces are not listed.`, "Repair the file."),
  );
  const marketplaces = known.filter(({ name }, index) => known.findIndex((other) => other.name === name) === index);
  const offers = marketplaces.flatMap((marketplace) => {
    const { name } = marketplace;
    const catalogs = attempt(
      () => [readCatalog(marketplace)],
      (cause) => `The marketplace ${name} cannot be used: ${cause}.`,
      "Update or remove it.",
    );
    return catalogs.flatMap((catalog) => {
      if (catalog.unnamed > 0) {
        const message = `The marketplace ${name} has entries without a usable name: ${catalog.unnamed}.`;
        findings.push({ level: "warning", area: "plugins", message, fix: "Tell its owner." });
      }
      return catalog.entries.map((entry) => ({ id: `${entry.name}@${name}`, entry, marketplace, catalog }));
    });
  });
  return { marketplaces, offers, findings };
}
