import { type Catalog, loadCatalog, ownSettings } from "#core/catalog";
import { readGateways } from "#core/gateways/index";
import type { Host } from "#core/host";
import { modelAlias, resolveAlias, withoutLevel } from "#core/models";
import type { Arguments } from "./arguments.ts";
import { warn } from "./exit.ts";

interface ModelFlag {
  /** Its `options.model` names the provider too, where that was worked out. */
  readonly host: Host;
  readonly modelArgs: readonly string[];
}

/**
 * `--model` and `--provider`, as pi needs them. An alias means the newest such model on the provider in use, and a
 * provider that has none keeps its own model. A gateway takes any id, letter for letter.
 */
export async function readModelFlag(host: Host): Promise<ModelFlag> {
  const { model, provider }: Arguments = host.options;
  const modelArgs = [...(provider ? ["--provider", provider] : []), ...(model ? ["--model", model] : [])];
  const asGiven = { host, modelArgs };
  if (!model) return asGiven;
  if (model === "default" && !provider) return { host, modelArgs: [] };
  const name = withoutLevel(model);
  const level = model.slice(name.length);
  const on = (owner: string, id: string): ModelFlag => {
    const full = `${owner}/${id}${level}`;
    return {
      host: { ...host, options: { ...host.options, model: full } },
      modelArgs: ["--provider", owner, "--model", full],
    };
  };

  const alias = modelAlias(name);
  if (alias) {
    const { runtime, defaultModel } = await loadCatalog(host);
    const active = provider ?? defaultModel?.provider ?? "anthropic";
    const found = resolveAlias(alias, active, runtime.getModels());
    if (found) return on(active, found.id);
    if (provider || !defaultModel) return asGiven;
    warn(`${active} has no ${alias} model, so ${defaultModel.id} is used.`);
    return { host, modelArgs: level ? ["--thinking", level.slice(1)] : [] };
  }
  const open = readGateways(host, ownSettings(host)).routes.flatMap((route) =>
    route.takesAnyId ? route.provider.id : [],
  );
  if (provider) return open.includes(provider) ? on(provider, name.replace(`${provider}/`, "")) : asGiven;
  if (open.length === 0 || open.some((id) => name.startsWith(`${id}/`))) return asGiven;
  const owner = gatewayFor(name, open, await loadCatalog(host));
  return owner ? on(owner, name) : asGiven;
}

/** Undefined if the name is another connected provider's. */
function gatewayFor(name: string, open: readonly string[], { runtime, defaultModel }: Catalog): string | undefined {
  const available = runtime.getAvailableSnapshot();
  const owners = available.flatMap(({ id, provider }) => (id === name ? provider : []));
  const listing = open.find((id) => owners.includes(id));
  if (listing) return listing;
  if (owners.length > 0 || available.some(({ provider }) => name.startsWith(`${provider}/`))) return undefined;
  return open.find((id) => id === defaultModel?.provider) ?? open[0];
}
