/** Which way a request leaves: the proxy variables as curl reads them, and what is never sent through a proxy. */
import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { succeeds } from "./errors.ts";
import { isLoopback } from "./local-servers.ts";
import type { Env } from "./process.ts";

/** How long a model's own server may be silent: loading a model or reading a long prompt on a CPU takes many minutes. */
export const LOCAL_SILENCE_MS = 60 * 60_000;

const HTTP = ["http_proxy", "HTTP_PROXY"];
const HTTPS = ["https_proxy", "HTTPS_PROXY"];
const CURL_PORT = 1080;

// The dispatcher belongs to the process, and so do these.
const patientOrigins = new Set<string>();
let processEnv: Env = {};

/** Gives this server `LOCAL_SILENCE_MS`. */
export function bePatientWith(url: string): void {
  patientOrigins.add(new URL(url).origin);
}

/** Undefined for an empty value, and for one that cannot be used. */
function proxyUrl(value: string | undefined): string | undefined {
  const text = value?.trim() ?? "";
  const hasPort = /:\d+\/?$/.test(text);
  const whole = text.includes("://")
    ? text.replace(/^socks5h:/i, "socks5:")
    : `http://${text}${hasPort ? "" : `:${CURL_PORT}`}`;
  const url = URL.parse(whole);
  if (!url?.hostname || !/^(?:https?|socks5?):$/.test(url.protocol)) return undefined;
  if (!succeeds(() => decodeURIComponent(`${url.username}:${url.password}`))) return undefined;
  return `${url.protocol}//${url.username || url.password ? `${url.username}:${url.password}@` : ""}${url.host}`;
}

/** The first of these variables that is defined. An empty one switches the proxy off. */
function variable(env: Env, names: readonly string[]): string | undefined {
  const name = names.find((each) => env[each] !== undefined);
  return name && env[name]?.trim() ? name : undefined;
}

/** Why `url` cannot be requested, if it needs a proxy whose address is unusable. The value may hold a password. */
export function proxyProblem(url: string, env: Env = processEnv): string | undefined {
  const target = URL.parse(url);
  const name = (target?.protocol === "https:" ? variable(env, HTTPS) : undefined) ?? variable(env, HTTP);
  if (!target || !name || proxyUrl(env[name]) || isLoopback(url)) return undefined;
  const isExempt = (env.no_proxy ?? env.NO_PROXY ?? "")
    .toLowerCase()
    .split(/[,\s]+/)
    .map((entry) => entry.replace(/^\*?\./, "."))
    .some(
      (entry) =>
        entry === "*" || [target.hostname, target.host].some((host) => `.${host}`.endsWith(entry.replace(/^\.?/, "."))),
    );
  return isExempt ? undefined : `${name} is not a usable proxy address. Write it as http://host:port, or unset it.`;
}

/** Follows the proxy variables of `env`. An unusable one fails only the requests that need it, which never go direct. */
export function proxyDispatcher(env: Env, options: EnvHttpProxyAgent.Options): Dispatcher {
  const address = (names: readonly string[]): string => proxyUrl(env[variable(env, names) ?? ""]) ?? "";
  const agent = new EnvHttpProxyAgent({ ...options, httpProxy: address(HTTP), httpsProxy: address(HTTPS) });
  return agent.compose((dispatch) => (request, handler) => {
    const problem = proxyProblem(String(request.origin), env);
    if (problem) throw new Error(problem);
    return dispatch(request, handler);
  });
}

/** The dispatcher for models and services, which the bundle's `proxy` patch gives to pi. Loopback is reached directly. */
export function processDispatcher(env: NodeJS.ProcessEnv, options: EnvHttpProxyAgent.Options): Dispatcher {
  processEnv = env;
  // Some providers' clients read the variables for themselves.
  for (const name of [...HTTP, ...HTTPS]) {
    const url = proxyUrl(env[name]);
    if (url) env[name] = url;
  }
  const direct = new Agent(options);
  return proxyDispatcher(env, options).compose((dispatch) => (given, handler) => {
    const { origin } = new URL(String(given.origin));
    const patience = { headersTimeout: LOCAL_SILENCE_MS, bodyTimeout: LOCAL_SILENCE_MS };
    const request = patientOrigins.has(origin) ? { ...given, ...patience } : given;
    return isLoopback(origin) ? direct.dispatch(request, handler) : dispatch(request, handler);
  });
}
