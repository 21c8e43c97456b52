import { plainLine } from "#core/safe-text";
import { counted } from "#ui/format";
import { contentsOf } from "./contents.ts";
import type { Installed, Inventory } from "./inventory.ts";
import type { Marketplace } from "./marketplace.ts";
import type { Survey } from "./offers.ts";

// What the command line, the panel and the doctor say. Each text is safe for a terminal.

export function describeInstalled({ status, owner, read }: Installed): string {
  const facts = [status, read?.version, `from ${owner}`].filter(Boolean).join(", ");
  return plainLine(read ? `${facts}: ${contentsOf(read.plugin).summary}` : facts);
}

export function describeMarketplace(marketplace: Marketplace, { offers }: Survey): string {
  const { length } = offers.filter((offer) => offer.marketplace === marketplace);
  const owner = marketplace.owner === "onecode" ? "" : `, from ${marketplace.owner}`;
  return plainLine(`${marketplace.source} (${counted(length, "plugin")}${owner})`);
}

export function listInstalled({ installed, findings }: Inventory): string {
  const rows = installed.map((plugin) => `${plainLine(plugin.id)}  ${describeInstalled(plugin)}`);
  return withFindings(rows, findings, 'No plugin is installed. "onecode plugin install <name>" installs one.');
}

export function listMarketplaces(found: Survey): string {
  const rows = found.marketplaces.map((known) => `${plainLine(known.name)}  ${describeMarketplace(known, found)}`);
  return withFindings(
    rows,
    found.findings,
    'There is no marketplace. "onecode plugin marketplace add <source>" adds one.',
  );
}

export function listOffers({ offers, findings }: Survey): string {
  const rows = offers.map(({ id, entry }) => plainLine(`${id} ${entry.description ?? ""}`).replace(" ", "  "));
  return withFindings(rows, findings, "No marketplace offers a plugin.");
}

function withFindings(rows: readonly string[], findings: Survey["findings"], empty: string): string {
  const problems = findings
    .filter(({ level }) => level !== "info")
    .map(({ message, fix }) => plainLine(`${message} ${fix}`));
  return [...(rows.length > 0 ? rows : [empty]), ...problems].join("\n");
}
