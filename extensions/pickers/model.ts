import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { saveDefaultModel } from "#core/catalog";
import type { Core } from "#core/core";
import { byFamiliarity, modelAlias, resolveAlias, withoutWindow } from "#core/models";
import { nameOf } from "#core/outage";
import { plainLine } from "#core/safe-text";
import { formatTokens } from "#ui/format";
import { showPanel } from "#ui/panel";
import { Picker, type PickerRow, startsWords } from "#ui/picker";

/** Asks for a provider's key. False if there is none afterwards. */
export type Connect = (ctx: ExtensionContext, provider: string) => Promise<boolean>;

interface Listed {
  readonly model: Model<Api>;
  readonly isConnected: boolean;
  readonly isCurrent: boolean;
  /** What a search looks in. */
  readonly words: string;
}

const SUBSCRIPTION_TOKEN = "sk-ant-oat";
const EXTRA_USAGE =
  "You are signed in with a Claude subscription. Anthropic bills its use in other programs by the token, as extra usage " +
  "outside your plan's limits. /settings turns this warning off.";

/** Switches at once if `wanted` names one connected model, and otherwise shows those that it could mean. */
export async function chooseModel(core: Core, ctx: ExtensionContext, connect: Connect, wanted: string): Promise<void> {
  const named = wanted ? namedModel(listModels(ctx), wanted) : undefined;
  const { model, asDefault } = named ? { model: named, asDefault: false } : ((await pick(core, ctx, wanted)) ?? {});
  if (!model || !core.family.mainContext()) return;
  if (!ctx.modelRegistry.hasConfiguredAuth(model) && !(await connect(ctx, model.provider))) return;
  const providerBefore = ctx.model?.provider;
  if (!(await core.pi.setModel(model))) throw new Error(`${model.provider} is not connected. /login connects it.`);
  if (asDefault) await saveDefaultModel(core.host, model);
  core.family.tell(`Model: ${plainLine(model.id)}${asDefault ? ", also for new sessions" : ""}`);
  // pi says the same when a session starts on that provider.
  if (model.provider !== providerBefore && (await billsExtra(core, ctx, model)))
    core.family.tell(EXTRA_USAGE, "warning");
}

/** Whether the model would run on a Claude subscription, and the user has not turned pi's warning about that off. */
async function billsExtra({ pi }: Core, { modelRegistry }: ExtensionContext, model: Model<Api>): Promise<boolean> {
  if (model.provider !== "anthropic" || pi.getSettings().warnings?.anthropicExtraUsage === false) return false;
  if (modelRegistry.isUsingOAuth(model)) return true;
  return (await modelRegistry.getApiKeyForProvider(model.provider))?.startsWith(SUBSCRIPTION_TOKEN) === true;
}

/** The current model, those chosen for cycling, the other connected ones, and then the rest. */
function listModels({ model: current, modelRegistry, scopedModels }: ExtensionContext): Listed[] {
  const available = modelRegistry.getAvailable();
  const connected = new Set(available.map(({ provider }) => provider));
  const scoped = new Set(scopedModels.map(({ model }) => nameOf(model)));
  const listed = [...available, ...modelRegistry.getAll().filter(({ provider }) => !connected.has(provider))].map(
    (model) => {
      const [name, isConnected] = [nameOf(model), connected.has(model.provider)];
      const isCurrent = current !== undefined && name === nameOf(current);
      const tests = [isCurrent, scoped.has(name), model.provider === current?.provider, isConnected, true];
      return { model, isConnected, isCurrent, rank: tests.indexOf(true), words: `${name} ${model.name}` };
    },
  );
  const { compare } = new Intl.Collator("en", { numeric: true });
  return listed.sort(
    (a, b) => a.rank - b.rank || byFamiliarity(a.model.provider, b.model.provider) || compare(b.model.id, a.model.id),
  );
}

/** Of several providers with that model, the first in the list. */
function namedModel(listed: readonly Listed[], wanted: string): Model<Api> | undefined {
  const connected = listed.filter(({ isConnected }) => isConnected);
  const models = connected.map(({ model }) => model);
  const name = withoutWindow(wanted).toLowerCase();
  const alias = modelAlias(name);
  const providers = [...new Set(models.map(({ provider }) => provider))];
  const matching = connected.filter(({ words }) => startsWords(words, name));
  return (
    models.find(({ provider, id }) => `${provider}/${id}`.toLowerCase() === name) ??
    models.find(({ id }) => id.toLowerCase() === name) ??
    (alias && providers.flatMap((provider) => resolveAlias(alias, provider, models) ?? [])[0]) ??
    (matching.length === 1 ? matching[0]?.model : undefined)
  );
}

function pick({ host }: Core, ctx: ExtensionContext, query: string) {
  return showPanel<{ model: Model<Api>; asDefault: boolean }>(ctx.ui, ({ tui, theme, keybindings, done }) => {
    let listed = listModels(ctx);
    let found: { query: string; items: Listed[] } | undefined;
    const closed = new AbortController();
    // A local server or a router may have new models. Without an answer the known ones do.
    ctx.modelRegistry
      .refresh({ signal: closed.signal, allowNetwork: !host.env.PI_OFFLINE })
      .then(() => {
        if (closed.signal.aborted) return;
        [listed, found] = [listModels(ctx), undefined];
        tui.requestRender();
      })
      .catch(() => undefined);
    const picker = new Picker<Listed>(theme, {
      title: () => "Model",
      placeholder: "Type to search",
      query,
      items(query) {
        if (found?.query !== query) found = { query, items: search(listed, query) };
        return found.items;
      },
      row: (item) => rowOf(item, ctx.model?.provider),
      empty: () => "No model has that in its name.",
      verb: "use",
      choose: ({ model }) => done({ model, asDefault: false }),
      actions: keybindings
        .getKeys("app.models.save")
        .slice(0, 1)
        .map((key) => ({ key, hint: () => "make default", run: (item) => item && done({ ...item, asDefault: true }) })),
    });
    return Object.assign(picker, { dispose: () => closed.abort() });
  });
}

/** Connected models stay first. Among the rest, a provider's own come before those that others resell under its name. */
function search(listed: readonly Listed[], query: string): Listed[] {
  const rank = ({ isConnected, words }: Listed): number => (isConnected ? 0 : words.startsWith(query) ? 1 : 2);
  return listed.filter(({ words }) => startsWords(words, query)).sort((a, b) => rank(a) - rank(b));
}

function rowOf({ model, isConnected, isCurrent }: Listed, ownProvider: string | undefined): PickerRow {
  const { id, provider, cost, contextWindow } = model;
  const dollars = (price: number): string =>
    `$${Number.isInteger(price) ? price : price.toFixed(price < 0.01 ? 4 : 2)}`;
  // A router's price depends on where it sends a request, and is listed as negative or nothing.
  const price = cost.input > 0 || cost.output > 0 ? `${dollars(cost.input)} in, ${dollars(cost.output)} out` : "";
  const window = `${formatTokens(contextWindow)} window`;
  const source = plainLine(isConnected ? provider : `${provider} (not connected)`);
  return {
    text: `${plainLine(provider === ownProvider ? id : `${provider}/${id}`)}${isCurrent ? " ✓" : ""}`,
    columns: isConnected ? [price, window] : [price, window, "not connected"],
    detail: [source, price ? `${price} per million tokens` : "no listed price", window].join(" · "),
    isDim: !isConnected,
    keepsEnd: true,
  };
}
