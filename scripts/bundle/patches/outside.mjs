// What pi takes from, or asks of, the world outside onecode.
import { feature, ours, pi } from "../substitute.mjs";

const SUBCOMMANDS = `require(${ours("subcommands")})`;

/** @type {(file: string, find: string) => import("../substitute.mjs").Substitution} */
const plainErrorsAfter = (file, find) => ({
  file: pi(file),
  find,
  put: `${find} const console = ${SUBCOMMANDS}.plainConsole;`,
});

/** @type {import("../substitute.mjs").Patch[]} */
export const OUTSIDE = [
  // Google approved this OAuth client for pi alone.
  {
    name: "no-google-ultra",
    test: ["test/e2e/bundle.test.ts", "does not offer Google AI Ultra"],
    swaps: [
      {
        file: pi("core/model-runtime.js"),
        find: "builtinProviderCatalog.googleAiUltraProvider(PI_GOOGLE_AI_ULTRA_CLIENT),",
        put: "",
      },
    ],
  },
  // On Bun pi would look for its worker by a relative path, and so run a project's file of that name.
  {
    name: "own-worker",
    test: ["test/e2e/bundle.test.ts", "cannot stand in for the image worker"],
    swaps: [{ file: pi("utils/image-resize.js"), find: 'typeof process.versions.bun === "string"', put: "false" }],
  },
  // Only `onecode update --models`, which forces the refresh, asks pi's makers for a catalog. Local servers still are asked.
  {
    name: "no-calls-home",
    test: ["test/session/models.test.ts", "only `update --models` for the catalog"],
    swaps: [
      { file: pi("core/model-runtime.js"), find: '"./remote-catalog-provider.js"', put: ours("remote-catalog") },
      // Nor does a start ask a registry about the user's pi packages.
      {
        file: pi("modes/interactive/interactive-mode.js"),
        find: "this.checkForPackageUpdates()",
        put: "Promise.resolve([])",
      },
    ],
  },
  // pi's dispatcher throws at the start on a proxy without a scheme, and sends a local model's requests to the proxy.
  {
    name: "proxy",
    test: ["test/session/surroundings.test.ts", "a proxy without a scheme"],
    swaps: [
      {
        file: pi("core/http-dispatcher.js"),
        find: "new undici.EnvHttpProxyAgent(",
        put: `${feature("core/proxy")}.processDispatcher(process.env, `,
      },
    ],
  },
  // pi settles a project's trust once for the run. Ours is for the content, so a new session and a reload ask again.
  {
    name: "trust-by-content",
    test: ["test/session/permissions.test.ts", "an extension that arrives or changes during a run"],
    swaps: [
      { file: pi("main.js"), find: "projectTrustByCwd.set(cwd, trusted);", put: "" },
      {
        file: pi("core/agent-session.js"),
        find: "const previousFlagValues =",
        put: `const asked = await require("./extensions/runner.js").emitProjectTrustEvent(
        this._resourceLoader.getExtensions(), { type: "project_trust", cwd: this._cwd }, oldRunner.createContext());
      this.settingsManager.setProjectTrusted(asked.result?.trusted === "yes");
      const previousFlagValues =`,
      },
      {
        file: pi("modes/interactive/interactive-mode.js"),
        find: "Use /trust to save a trust decision, then restart pi.",
        put: "To load them: /permissions trust, then /reload.",
      },
    ],
  },
  // pi's subcommands print outside text raw. Its package commands keep their parsers private, and exit 1 on a usage error.
  {
    name: "subcommand-errors",
    test: ["test/slow/cli.test.ts", "pi's subcommands tell a usage error from a failure"],
    swaps: [
      plainErrorsAfter("package-manager-cli.js", 'import chalk from "chalk";'),
      plainErrorsAfter("main.js", "async function runAuthCommand(args) {"),
      plainErrorsAfter("main.js", "async function runAuthLogoutCommand(args) {"),
      plainErrorsAfter("main.js", 'if (agentDirArg.kind === "error") {'),
      ...["handlePackageCommand", "handleConfigCommand"].map((name) => {
        const find = `${name}(args, { extensionFactories })`;
        return { file: pi("main.js"), find, put: `${SUBCOMMANDS}.withUsageStatus(${find})` };
      }),
    ],
  },
];
