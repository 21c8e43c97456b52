import { join } from "node:path";
import { type Catalog, loadCatalog } from "#core/catalog";
import { readJsonFile } from "#core/config/json-file";
import type { CheckContext, CheckResult, Finding } from "#core/finding";
import { foreignAddress } from "#core/gateways/address";
import { gatewayFindings } from "#core/gateways/findings";
import { parseJson } from "#core/json";
import { keySource } from "#core/models";
import { counted } from "#ui/format";

/** Which providers have credentials, and from where. No key is tried, shown or refreshed. */
export async function checkProviders({ host, settings }: CheckContext): Promise<CheckResult> {
  const catalog = await loadCatalog(host);
  const { runtime } = catalog;
  const available = Map.groupBy(runtime.getAvailableSnapshot(), ({ provider }) => provider);
  const rows = [...available].map(([provider, models]): [string, string] => {
    const route = catalog.gateways.routes.find((each) => each.provider.id === provider);
    const status = runtime.getProviderAuthStatus(provider);
    const source = route?.gateway ? route.gateway.keySource : keySource(status);
    const address = models.map(foreignAddress).find(Boolean);
    const place = route?.gateway
      ? ` at ${route.gateway.address} (${route.gateway.variable})`
      : address
        ? ` at ${address}`
        : "";
    return [provider, `${counted(models.length, "model")}${place}, ${source ? `key from ${source}` : "no key"}`];
  });
  return {
    section: "Providers",
    rows: rows.length > 0 ? rows : [["Status", "none has credentials"]],
    findings: [
      ...brokenFiles(catalog, host.paths.agent),
      ...modelFindings(catalog),
      ...gatewayFindings(host, settings, catalog.gateways),
    ],
  };
}

function brokenFiles({ runtime, piSettings }: Catalog, agent: string): Finding[] {
  const findings = piSettings.drainErrors().map(({ scope, error }): Finding => {
    const file = scope === "global" ? join(agent, "settings.json") : ".onecode/settings.json";
    const message = `pi cannot read ${file}, and uses its defaults: ${error.message}`;
    return { level: "warning", area: "settings", message, fix: "Repair the file, or delete it." };
  });
  const keys = unreadable(join(agent, "keybindings.json"), "warning", "settings");
  const logins = unreadable(join(agent, "auth.json"), "error", "providers");
  findings.push(...keys, ...logins);
  // Of auth.json, pi's error does not give the name.
  const problem = logins.length === 0 && runtime.getError();
  if (!problem) return findings;
  const fix = `Repair the file that it names, in ${agent}.`;
  return [...findings, { level: "error", area: "providers", message: problem, fix }];
}

/** pi reads these files as strict JSON. */
function unreadable(file: string, level: Finding["level"], area: string): Finding[] {
  const read = readJsonFile(file);
  if (read.status === "missing" || (read.status === "ok" && isStrictJson(read.text))) return [];
  const problem = read.status === "broken" ? read.problem : "it has a comment or a trailing comma";
  return [{ level, area, message: `pi cannot read ${file}: ${problem}.`, fix: "Repair the file, or delete it." }];
}

function isStrictJson(text: string): boolean {
  return parseJson(text.trim() || "{}") !== undefined;
}

function modelFindings({ piSettings, defaultModel }: Catalog): Finding[] {
  if (!defaultModel) {
    const fix =
      'Set a key such as ANTHROPIC_API_KEY or OPENAI_API_KEY, or run "onecode auth login". For a local server, start onecode.';
    return [{ level: "error", area: "providers", message: "No model provider is set up.", fix }];
  }
  const [provider, id] = [piSettings.getDefaultProvider(), piSettings.getDefaultModel()];
  if (!provider || !id || (provider === defaultModel.provider && id === defaultModel.id)) return [];
  return [
    {
      level: "warning",
      area: "model",
      message: `The default model ${provider}/${id} is unknown or has no key, so ${defaultModel.id} is used.`,
      fix: `Run "onecode auth login ${provider}", or choose another model with /model.`,
    },
  ];
}
