/** Values that a command gives. They are secrets, so no error quotes one. */
import { parseJsonObject } from "#core/config/json-file";
import type { RemoteEndpoint } from "../config/entry.ts";
import type { ServerConfig } from "../config/load.ts";
import type { ClientContext } from "./context.ts";

const COMMAND_TIMEOUT_MS = 10_000;

async function outputOf(command: string, what: string, config: ServerConfig, context: ClientContext): Promise<string> {
  const { code, stdout, stopped } = await context.host.processes.run("/bin/sh", ["-c", command], {
    cwd: config.source.root ?? context.project().cwd,
    env: { ...context.env(), ...config.source.variables },
    timeoutMs: COMMAND_TIMEOUT_MS,
  });
  if (code !== 0) throw new Error(`the command for ${what} ${stopped ? "did not finish" : `exited with ${code}`}`);
  return stdout.toString().trim();
}

/** Runs the `!command` values, which only pi's files have. */
export async function resolveValues(
  values: Readonly<Record<string, string>>,
  config: ServerConfig,
  context: ClientContext,
): Promise<Record<string, string>> {
  const pairs = Object.entries(values).map(async ([key, value]) => {
    const isCommand = config.commands.includes(value);
    return [key, isCommand ? await outputOf(value.slice(1), key, config, context) : value] as const;
  });
  return Object.fromEntries(await Promise.all(pairs));
}

export async function resolveHeaders(
  { headers, headersHelper }: RemoteEndpoint,
  config: ServerConfig,
  context: ClientContext,
): Promise<Record<string, string>> {
  const helped = parseJsonObject(headersHelper ? await outputOf(headersHelper, "headersHelper", config, context) : "");
  if (helped.status === "broken") throw new Error("headersHelper did not print a JSON object");
  const pairs = Object.entries({ ...(await resolveValues(headers, config, context)), ...helped.value });
  return Object.fromEntries(
    pairs.map(([name, value]) => {
      const text = String(value).trim();
      if (/[^\t\x20-\xff]/.test(text)) throw new Error(`the header ${name} holds a character that HTTP does not allow`);
      return [name.toLowerCase(), text];
    }),
  );
}
