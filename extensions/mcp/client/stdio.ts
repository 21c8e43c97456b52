import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type McpTransport, PipeTransport } from "@earendil-works/pi-mcp";
import { errorCode, errorMessage } from "#core/errors";
import { expandHome } from "#core/paths";
import { plainText } from "#core/safe-text";
import type { LocalEndpoint } from "../config/entry.ts";
import type { ServerConfig } from "../config/load.ts";
import type { ClientContext } from "./context.ts";
import { resolveValues } from "./values.ts";

/** How long a server has to leave by itself once its input has ended. */
const CLOSE_MS = 200;
/** Output can still be on its way when a program exits. */
const DRAIN_MS = 100;
const STDERR_LENGTH = 800;

export interface Channel {
  readonly transport: McpTransport;
  /** How the other end went away, if it has and that is known. */
  ending?(): string | undefined;
}

export async function stdioChannel(
  endpoint: LocalEndpoint,
  config: ServerConfig,
  context: ClientContext,
): Promise<Channel> {
  const { host } = context;
  const { root, variables } = config.source;
  const project = context.project();
  const home = (path: string): string => expandHome(path, host.paths.home);
  const cwd = endpoint.cwd === undefined ? project.cwd : resolve(root ?? project.cwd, home(endpoint.cwd));
  if (!existsSync(cwd)) throw new Error(`its cwd, ${cwd}, does not exist`);
  const command = root && /^\.\.?\//.test(endpoint.command) ? resolve(root, endpoint.command) : home(endpoint.command);
  const own = await resolveValues(endpoint.env, config, context);
  const env = { ...context.env(), CLAUDE_PROJECT_DIR: project.root, ...variables, ...own };
  let ending: string | undefined;

  const transport = new PipeTransport({
    closeTimeoutMs: CLOSE_MS,
    async open({ onStdout, onStderr }) {
      const { child, exited, stop } = host.processes.start(command, endpoint.args.map(home), { cwd, env });
      child.stdout?.on("data", onStdout);
      child.stderr?.on("data", onStderr);
      const drained = new Promise((done) => child.once("close", done).once("exit", () => setTimeout(done, DRAIN_MS)));
      return {
        write: (data) => void child.stdin?.write(data),
        closeStdin: () => void child.stdin?.end(),
        close: () => void stop(),
        exited: exited.then(
          async ({ code, signal }) => {
            await drained;
            const said = plainText(transport.stderr).trim().slice(-STDERR_LENGTH).toWellFormed();
            ending = `it ${signal ? `was ended by ${signal}` : `exited with ${code}`}${said && `, saying: ${said}`}`;
          },
          (error) => {
            const isMissing = errorCode(error) === "ENOENT";
            ending = isMissing
              ? `its command, ${command}, was not found`
              : `it could not start (${errorMessage(error)})`;
          },
        ),
      };
    },
  });
  return { transport, ending: () => ending };
}
