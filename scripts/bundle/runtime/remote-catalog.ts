/** Stands in for pi's two ways to give a provider the catalog of pi's makers. These ask for it only when forced. */
import type { Provider } from "@earendil-works/pi-ai";
import * as pi from "pi-internal/core/remote-catalog-provider.js";

export const withRemoteCatalog: typeof pi.withRemoteCatalog = (provider, url, generatedAt) =>
  onlyWhenForced(pi.withRemoteCatalog(provider, catalogUrl(url), generatedAt));

export const withPersonalizedCatalog: typeof pi.withPersonalizedCatalog = (provider, personalize, url, generatedAt) =>
  onlyWhenForced(pi.withPersonalizedCatalog(provider, personalize, catalogUrl(url), generatedAt));

function catalogUrl(url: string | undefined): string | undefined {
  return process.env.ONECODE_CATALOG_URL || url;
}

function onlyWhenForced(provider: Provider): Provider {
  return {
    ...provider,
    refreshModels: async (context) =>
      provider.refreshModels?.(context.force ? context : { ...context, allowNetwork: false }),
  };
}
