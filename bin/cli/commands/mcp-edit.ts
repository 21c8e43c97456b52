/** `mcp add`, `add-json` and `remove`, in pi's spelling and in Claude Code's. */
import { Command, Option } from "commander";
import { parseJsonObject, readJsonValues } from "#core/config/json-file";
import type { Host } from "#core/host";
import { type JsonObject, objectOf } from "#core/json";
import { projectAt } from "#core/project";
import { plainText } from "#core/safe-text";
import { entryProblem, type SaveScope, SCOPES, saveServer, serverFile } from "../../../extensions/mcp/config/save.ts";
import { usageError } from "../exit.ts";
import { prepareState } from "../state.ts";
import type { Define } from "../subcommands.ts";
import { IS_URL, splitAdd } from "./mcp-words.ts";

interface Place {
  readonly scope?: SaveScope;
  readonly local?: boolean;
}

interface AddOptions extends Place, Partial<Record<`oauth${string}` | "cwd" | "url" | "exposure", string>> {
  readonly transport?: (typeof TRANSPORTS)[number];
  readonly env?: readonly string[];
  readonly header?: readonly string[];
  readonly bearerTokenEnvVar?: string;
  readonly clientId?: string;
  readonly clientSecret?: boolean;
  readonly callbackPort?: string;
  readonly description?: string;
}

const TRANSPORTS = ["stdio", "http", "streamable-http", "sse"] as const;
const PAIR = { env: /^([^=]+)=(.*)$/s, header: /^([^:=]+)(?::\s*|=)(.*)$/s };
/** pi has none of these, so a line with one was written for Claude Code, where `$` and `!` are plain text. */
const CLAUDE_WORD = /^(?:-[steH]|--scope|--transport|--client-|(?:--header=)?[\w-]+: )/;

const print = (text: string): void => void process.stdout.write(`${plainText(text)}\n`);
const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const scopeOf = ({ scope, local }: Place): SaveScope | undefined => scope ?? (local ? "project" : undefined);

function withPlace(command: Command): Command {
  const help = "For you in this project, for the repository (.onecode/mcp.json), or for all your projects";
  return command
    .addOption(new Option("-s, --scope <scope>", help).choices(SCOPES))
    .option("-l, --local", "The same as --scope project");
}

function withAddOptions(command: Command): Command {
  return withPlace(command)
    .addOption(new Option("-t, --transport <type>", "How the server is reached").choices(TRANSPORTS))
    .option("--url <url>", "The address of a remote server")
    .option("-e, --env <KEY=VALUE>", "A variable for its process", collect)
    .option("--cwd <folder>", "Where its process starts")
    .option("-H, --header <header>", "An HTTP header, as Name: value or Name=value", collect)
    .option("--bearer-token-env-var <name>", "Send this variable as a bearer token")
    .option("--oauth-client-id <id>", "A client id that is already registered")
    .option("--client-id <id>", "The same as --oauth-client-id")
    .option("--oauth-client-secret <secret>", "Its secret")
    .option("--client-secret", "Take that secret from $MCP_CLIENT_SECRET")
    .option("--oauth-callback-port <port>", "A fixed port for the sign-in's redirect")
    .option("--callback-port <port>", "The same as --oauth-callback-port")
    .option("--oauth-client-name <name>", "The name to register under")
    .option("--oauth-client-registration <mode>", "auto, cimd or dcr")
    .addOption(
      new Option("--exposure <mode>", "How its tools are offered").choices([
        "codemode",
        "deferred",
        "direct",
        "hidden",
      ]),
    )
    .option("--description <text>", "What the server offers");
}

export const defineEdits: Define = (command, { args, host }) => {
  withAddOptions(command.command("add").usage("[options] <name> (<url> | -- <command> [args...])"))
    .description("Add a server, by default for all your projects")
    .argument("[words...]")
    .allowUnknownOption()
    .helpOption(false)
    .action(async () => {
      // The words of the server's command may look like options, so they are cut off before ours are read.
      const parser = withAddOptions(new Command("onecode mcp add")).argument("<name>").exitOverride();
      parser.usage("[options] <name> (<url> | -- <command> [args...])");
      parser.addOption(new Option("--agent-dir <folder>").hideHelp());
      const { own, target } = splitAdd(parser, args.slice(args.indexOf("add") + 1));
      const options = parser.parse(own, { from: "user" }).opts<AddOptions>();
      const dialect = own.some((word) => CLAUDE_WORD.test(word)) ? "claude" : undefined;
      const secret = options.clientSecret && { oauthClientSecret: clientSecret(host(), scopeOf(options)) };
      const entry = entryOf({ ...options, ...secret }, target);
      await add(host(), scopeOf(options), parser.args[0] ?? "", { ...entry, dialect });
    });
  withPlace(command.command("add-json <name> <json>"))
    .description("Add a server from its entry in a .mcp.json")
    .action(async (name: string, json: string, place: Place) => {
      const read = parseJsonObject(json);
      if (read.status === "broken") throw usageError(`The JSON cannot be read: ${read.problem}.`);
      await add(host(), scopeOf(place), name, { ...read.value, dialect: "claude" });
    });
  withPlace(command.command("remove <name>"))
    .description("Remove a server that was added with onecode")
    .action((name: string, place: Place) => remove(host(), scopeOf(place), name));
};

/** A project's file is shared, so it gets the variable's name. */
function clientSecret({ env }: Host, scope: SaveScope | undefined): string {
  const name = "MCP_CLIENT_SECRET";
  if (scope === "project") return `\${${name}}`;
  if (!env[name]) throw usageError(`--client-secret takes the secret from ${name}, which is not set.`);
  return env[name];
}

function pairsOf(kind: keyof typeof PAIR, written: readonly string[] = []): JsonObject | undefined {
  const pairs = written.map((pair) => {
    const [, key, value] = PAIR[kind].exec(pair) ?? [];
    if (!key) throw usageError(`--${kind} takes ${kind === "env" ? "KEY=VALUE" : '"Name: value" or Name=value'}.`);
    return [key.trim(), value];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

function entryOf(options: AddOptions, target: readonly string[]): JsonObject {
  const { transport, cwd, exposure, description, bearerTokenEnvVar: bearer } = options;
  const [first, ...args] = [...(options.url ? [options.url] : []), ...target];
  const isRemote = options.url !== undefined || (transport ? transport !== "stdio" : IS_URL.test(first ?? ""));
  if (!first || (isRemote && args.length > 0)) throw usageError("Give either a URL, or -- and a command.");
  const port = options.oauthCallbackPort ?? options.callbackPort;
  const client = Object.entries({
    clientId: options.oauthClientId ?? options.clientId,
    clientSecret: options.oauthClientSecret,
    callbackPort: port === undefined ? undefined : Number(port),
    clientName: options.oauthClientName,
    clientRegistration: options.oauthClientRegistration,
  }).filter(([, value]) => value !== undefined);
  const oauth = client.length > 0 ? Object.fromEntries(client) : undefined;
  const headers = pairsOf("header", [
    ...(options.header ?? []),
    ...(bearer ? [`Authorization=Bearer \${${bearer}}`] : []),
  ]);
  const env = pairsOf("env", options.env);
  if (isRemote && (env || cwd)) throw usageError("--env and --cwd are only for a server that is a command.");
  if (!isRemote && (headers || oauth)) throw usageError("Headers and OAuth are only for a server with a URL.");
  const endpoint = isRemote
    ? { type: transport, url: first, headers, oauth }
    : { command: first, args: args.length > 0 ? args : undefined, env, cwd };
  return { ...endpoint, exposure, description };
}

async function add(given: Host, chosen: SaveScope | undefined, name: string, entry: JsonObject): Promise<void> {
  const problem = entryProblem(given, name, entry);
  if (problem) throw new Error(`The server "${name}" was not added: ${problem}.`);
  const [host, project, scope] = [await prepareState(given), projectAt(given.cwd), chosen ?? "user"];
  const existed = await saveServer({ host, project }, scope, name, entry);
  const kind = scope === "user" ? "global" : scope;
  print(`${existed ? "Replaced" : "Added"} ${kind} MCP server "${name}" in ${serverFile(host, project, scope)}.`);
  if (entry.command) print(`It runs: ${[entry.command, entry.args ?? []].flat().join(" ")}`);
  if (scope === "project") print("A session asks before it starts a project's server.");
  print(`Check it with: onecode mcp get ${name}`);
}

async function remove(host: Host, chosen: SaveScope | undefined, name: string): Promise<void> {
  const project = projectAt(host.cwd);
  const holds = (scope: SaveScope): boolean =>
    Object.hasOwn(objectOf(readJsonValues(serverFile(host, project, scope)).mcpServers), name);
  const scope = chosen ?? SCOPES.findLast(holds) ?? "user";
  const file = serverFile(host, project, scope);
  if (!(await saveServer({ host, project }, scope, name, undefined))) {
    throw new Error(
      `There is no MCP server "${name}" in ${file}. onecode does not change Claude Code's files: /mcp can disable one of those.`,
    );
  }
  print(`Removed ${scope === "user" ? "global" : scope} MCP server "${name}" from ${file}.`);
}
