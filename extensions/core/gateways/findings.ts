import { join } from "node:path";
import { readJsonValues, valueAt } from "#core/config/json-file";
import { isInProject } from "#core/config/layers";
import type { Settings } from "#core/config/settings";
import { errorMessage } from "#core/errors";
import type { Finding } from "#core/finding";
import type { Host } from "#core/host";
import type { Gateways } from "./index.ts";
import { isSameAddress, parseHeaders } from "./variables.ts";

/** `OPENAI_BASE_URL` is not among them: a project sets that for its own code. */
const REDIRECTS = ["ANTHROPIC_BASE_URL", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX"];

/** Where requests do not go, or do not carry, what the user may think. */
export function gatewayFindings(host: Host, settings: Settings, { env, routes }: Gateways): Finding[] {
  const findings: Finding[] = [];
  const add = (level: Finding["level"], message: string, fix: string): void =>
    void findings.push({ level, area: "providers", message, fix });

  for (const { provider, gateway, problem } of routes) {
    if (problem) add("error", `${problem}.`, "Correct it in your environment, or under env in your settings.");
    else if (gateway && !gateway.keySource && stored(host, "auth.json", provider.id)) {
      const variable = provider.id === "openai" ? "OPENAI_API_KEY" : "ANTHROPIC_AUTH_TOKEN";
      const message = `Your stored sign-in for ${provider.id} is not sent to the address in ${gateway.variable}.`;
      add("warning", message, `If that address needs a key, set ${variable}.`);
    }
  }
  try {
    parseHeaders(env.ANTHROPIC_CUSTOM_HEADERS);
  } catch (error) {
    add("error", errorMessage(error), "Put each header on a line of its own.");
  }
  for (const provider of ["anthropic", "openai"]) {
    const variable = `${provider.toUpperCase()}_BASE_URL`;
    const chosen = env[variable] && stored(host, "models.json", `providers.${provider}.baseUrl`);
    if (chosen && !isSameAddress(String(chosen), env[variable])) {
      const message = `${variable} and its key are not used, because models.json gives ${provider} another address.`;
      add("info", message, "To use them, remove that baseUrl.");
    }
  }
  for (const { source, file, values } of settings.layers()) {
    const ignored = REDIRECTS.filter((name) => {
      const value = isInProject(source) && valueAt(values, `env.${name}`);
      return value && String(value) !== env[name];
    });
    if (ignored.length === 0) continue;
    const message = `${ignored.join(" and ")} in ${file} is ignored: a project cannot say where your requests go.`;
    add("warning", message, "To use it, set it in your shell or in ~/.claude/settings.json.");
  }
  return findings;
}

function stored(host: Host, name: string, key: string): unknown {
  return valueAt(readJsonValues(join(host.paths.agent, name)), key);
}
