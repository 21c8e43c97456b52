import type { Family } from "#core/family";
import { trustItem } from "./availability.ts";
import { overview } from "./overview.ts";
import type { LanguageServers } from "./pool.ts";

const USAGE = "Use /lsp, /lsp restart or /lsp trust <server>.";

export async function runCommand(args: string, family: Family, servers: LanguageServers): Promise<void> {
  const definitions = servers.definitions();
  if (!definitions) return family.tell("Language servers are switched off, by lsp.enabled or ONECODE_NO_LSP.");
  const [action = "", name] = args.trim().split(/\s+/);
  const project = family.project();

  if (action === "restart") {
    await servers.reset();
    return family.tell("Language servers start anew when a file is next touched.");
  }
  if (action === "trust") {
    const names = definitions.map((server) => server.name);
    if (!name || !names.includes(name)) return family.tell(`Name one of ${names.join(", ")}. ${USAGE}`, "error");
    const item = trustItem(project, name);
    await family.trust.approve(project, [item], "always");
    if (!family.isTrusted(item)) return family.tell("Saved, but --no-approve holds for this run.", "warning");
    return family.tell(`${name} may now run this project's code.`);
  }
  if (action !== "") return family.tell(USAGE, "error");

  const used = servers.statuses();
  const rest = overview(definitions, family)
    .filter(({ server }) => !used.some((status) => status.name === server.name))
    .sort((a, b) => Number(b.isRelevant) - Number(a.isRelevant))
    .map(({ server, text }) => `${server.name}: ${text}`);
  family.tell([...new Set(used.map(({ text }) => text)), ...rest].join("\n"));
}
