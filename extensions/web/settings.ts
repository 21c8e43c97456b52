import { Type } from "typebox";
import type { Setting } from "#core/config/settings";

export const BACKEND_NAMES = ["provider", "searxng", "brave", "tavily", "exa"] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];

export const DEFAULT_TIMEOUT_SECONDS = 60;

export const FETCH_TIMEOUT = {
  key: "webFetch.timeoutSeconds",
  schema: Type.Number({
    description: "One deadline for the download, the conversion and the reader model of a web_fetch call.",
    default: DEFAULT_TIMEOUT_SECONDS,
    exclusiveMinimum: 0,
    maximum: 3600,
  }),
} satisfies Setting;

export const PRIVATE_HOSTS = {
  key: "webFetch.privateHosts",
  reach: "user",
  schema: Type.Array(Type.String(), {
    description: "Domains, with their subdomains, that may resolve to a private address, such as an intranet's.",
    default: [],
  }),
} satisfies Setting;

export const SEARCH_ORDER = {
  key: "webSearch.order",
  reach: "user",
  schema: Type.Array(Type.Enum(BACKEND_NAMES), {
    description: "The search backends to try, in order. One that is left out is never used.",
    default: BACKEND_NAMES,
  }),
} satisfies Setting;

export const SEARCH_KEYS = {
  key: "webSearch.apiKeys",
  reach: "user",
  schema: Type.Record(Type.String(), Type.String(), {
    description: "Keys for brave, tavily and exa. They win over the environment.",
    default: {},
  }),
} satisfies Setting;

export const SEARCH_URLS = {
  key: "webSearch.baseUrls",
  reach: "user",
  schema: Type.Record(Type.String(), Type.String(), {
    description: "The address of a searxng instance, and other addresses for brave, tavily and exa.",
    default: {},
  }),
} satisfies Setting;
