// What pi takes from, or asks of, the world outside onecode.
import { feature, ours, pi } from "../substitute.mjs";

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
];
