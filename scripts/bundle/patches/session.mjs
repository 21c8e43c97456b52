// How pi starts, runs and stores a session.
import { dependency, feature, interactive, pi } from "../substitute.mjs";

const SCALE = feature("core/window-scale");
const WHOLE = feature("core/whole-file");

/** @type {(find: string, put: string) => import("../substitute.mjs").Substitution} */
const sessions = (find, put) => ({ file: pi("core/session-manager.js"), find, put });

/**
 * An expression for our handler of an event that pi does not have, or undefined.
 * @type {(event: string) => string}
 */
const handlerOf = (event) =>
  `this.session.extensionRunner.extensions.flatMap(({ handlers }) => handlers.get("${event}") ?? [])[0]`;

/** @type {import("../substitute.mjs").Patch[]} */
export const SESSION = [
  // A front end holds the session itself, and gets pi's failures as errors. See `runPi`.
  {
    name: "handover",
    test: ["test/slow/cli.test.ts", "usage errors exit 2"],
    swaps: [
      ...[
        [
          "await createSessionManager(parsed, cwd, sessionDir, startupSettingsManager);",
          `await options.openSession(() => createSessionManager(parsed, cwd, sessionDir, startupSettingsManager),
          (...asked) => showStartupSelector(startupSettingsManager, ...asked));`,
        ],
        ["stdinContent = await readPipedStdin();", "stdinContent = options.pipedText;"],
        [
          'time("resolveModelScope");',
          "if (await options.takeOver?.({ runtime, diagnostics: startupDiagnostics, parsed, initialMessage, initialImages })) return;",
        ],
        ["function openSessionOrExit(path, sessionDir) {", "$& return SessionManager.open(path, sessionDir);"],
        ["console.error(chalk.yellow(`Warning: No project session found", "void ((`"],
      ].map(([find = "", put = ""]) => ({ file: pi("main.js"), find, put: put.replace("$&", find) })),
      {
        file: pi("cli/file-processor.js"),
        find: "console.error(chalk.red(`Error: File not found",
        put: "throw new Error((`File not found",
      },
    ],
  },
  // The banner, the set-up and `-p` say that there is no model, without pointing to pi's manual.
  {
    name: "no-model-advice",
    test: ["test/session/interface.test.ts", "with no provider the banner says so"],
    swaps: [
      {
        file: pi("core/sdk.js"),
        find: "modelFallbackMessage = formatNoModelsAvailableMessage();",
        put: "modelFallbackMessage = undefined;",
      },
    ],
  },
  // Every request takes the steps of `core/requests.ts`. pi's own events would miss its summaries, could not send a
  // request again, and have it copy the whole conversation each time.
  {
    name: "request-steps",
    test: ["test/session/budget.test.ts", "the lowest setting counts"],
    swaps: [
      ...[
        [
          "const cacheWarmer = new CacheWarmer(modelRuntime,",
          `const send = (origin, model, context, options) => {
        const runner = extensionRunnerRef.current;
        const [steps] = runner?.extensions.flatMap(({ handlers }) => handlers.get("onecode:request") ?? []) ?? [];
        return steps?.({ origin, model, context, options }, runner.createContext())
          ?? modelRuntime.streamSimple(model, context, options);
      };
      const cacheWarmer = new CacheWarmer({ streamSimple: (...request) => send("warming", ...request) },`,
        ],
        [
          "return modelRuntime.streamSimple(model, context, requestOptions);",
          'return send(options?.sessionId === sessionManager.getSessionId() ? "turn" : "summary", model, context, requestOptions);',
        ],
      ].map(([find = "", put = ""]) => ({ file: pi("core/sdk.js"), find, put })),
    ],
  },
  // pi's reserve, kept tail and margin are fixed sizes, which fill a small window. No extension can set them for a
  // model, and settings written to disk would go stale.
  {
    name: "window-scale",
    test: ["test/slow/window.test.ts", "a window of 8k is named at the start"],
    swaps: [
      {
        file: pi("core/settings-manager.js"),
        find: "?? DEFAULT_COMPACTION_TOKEN_SETTINGS[field];",
        put: `?? ${SCALE}.compactionDefaults(model?.contextWindow)[field];`,
      },
      {
        file: dependency("@earendil-works/pi-ai", "dist/api/simple-options.js"),
        find: "model.contextWindow - input - CONTEXT_SAFETY_TOKENS",
        put: `${SCALE}.replyRoom(model.contextWindow, estimateContextTokens(context))`,
      },
    ],
  },
  // pi tells no extension of the others, and their checks must hold in subagents too.
  {
    name: "loaded-extensions",
    test: ["test/slow/subagents.test.ts", "another extension's provider and checks hold"],
    swaps: [
      {
        file: pi("core/extensions/runner.js"),
        find: "get hasUI() {",
        put: "get loadedExtensions() { return runner.extensions; }, get hasUI() {",
      },
    ],
  },
  // pi does not start when two extensions share a tool's name, and would run the first one's in place of onecode's.
  {
    name: "shared-tool-names",
    test: ["test/session/other-extensions.test.ts", "of two tools with one name"],
    swaps: [
      {
        file: pi("core/resource-loader.js"),
        find: "for (const conflict of conflicts) {",
        put: 'for (const conflict of conflicts.filter(({ message }) => !message.startsWith("Tool "))) {',
      },
      {
        file: pi("core/extensions/runner.js"),
        find: "if (!toolsByName.has(tool.definition.name)",
        put: 'if (!toolsByName.has(tool.definition.name) || ext.path === "<inline:onecode>"',
      },
    ],
  },
  // pi looks a call's tool up in a copy made before the request, so a deferred tool could not run on its first call.
  {
    name: "live-tools",
    test: ["test/session/dialects.test.ts", "Claude Code's calls run the first time"],
    swaps: [
      {
        file: pi("core/agent-session.js"),
        find: "keeps executable implementations.\n                    tools: this.agent.state.tools.slice(),",
        put: "keeps executable implementations.\n agent: this.agent, get tools() { return this.agent.state.tools.slice(); },",
      },
    ],
  },
  // pi writes in place, so a full disk or a kill would cost the settings, the logins or the session.
  {
    name: "whole-writes",
    test: ["test/slow/strain.test.ts", "a full disk costs no setting"],
    swaps: [
      ...["core/settings-manager.js", "core/auth-storage.js", "core/trust-manager.js", "extensions/mcp/config.js"].map(
        (file) => ({
          file: pi(file),
          find: ", writeFileSync } from",
          put: ` } from "node:fs"; const writeFileSync = ${WHOLE}.saveFile; import`,
        }),
      ),
      sessions("appendFileSync(this.sessionFile,", `${WHOLE}.appendWhole(this.sessionFile,`),
      sessions(
        'const fd = openSync(this.sessionFile, "wx");',
        `${WHOLE}.createFile(this.sessionFile, ${WHOLE}.jsonLines(this.fileEntries)); this.flushed = true; return; let fd;`,
      ),
      sessions(
        'const fd = openSync(this.sessionFile, "w");',
        `return ${WHOLE}.saveFile(this.sessionFile, ${WHOLE}.jsonLines(this.fileEntries)); let fd;`,
      ),
      sessions(
        'const fd = openSync(newSessionFile, "wx");',
        `${WHOLE}.createFile(newSessionFile,
        ${WHOLE}.jsonLines([newHeader, ...sourceEntries.filter(({ type }) => type !== "session")]));
      return new SessionManager(resolvedTargetCwd, sessionDir, newSessionFile, true); let fd;`,
      ),
    ],
  },
  // A write that fails just before or after a run would leave the session busy for ever. It is tried again later.
  {
    name: "failed-writes",
    test: ["test/slow/strain.test.ts", "does not leave the session busy"],
    swaps: [
      ...[
        ["this._recordSelection();", "try { this._recordSelection(); } catch {}"],
        [
          "for (const appMessage of pending) {",
          `for (const [at, appMessage] of pending.entries()) {
        try { this._appendCustomMessage(appMessage); continue; }
        catch { return void this._pendingCustomMessages.unshift(...pending.slice(at)); }`,
        ],
        [
          "for (const bashMessage of this._pendingBashMessages) {",
          `for (const bashMessage of [...this._pendingBashMessages]) {
        try { this.sessionManager.appendMessage(bashMessage); this._pendingBashMessages.shift(); continue; }
        catch { return this._refreshFinalizedContext(); }`,
        ],
      ].map(([find = "", put = ""]) => ({ file: pi("core/agent-session.js"), find, put })),
    ],
  },
  // pi writes to a session before any extension hears of it, and no event can change which one a resume opens. The
  // first session of a run is opened through `handover`.
  {
    name: "one-holder",
    test: ["test/slow/endings.test.ts", "a session that is open elsewhere"],
    swaps: [
      {
        file: pi("core/agent-session-runtime.js"),
        find: "const previousSessionFile = this.session.sessionFile;\n        const sessionManager = SessionManager.open(sessionPath,",
        put: `const choose = ${handlerOf("onecode:resume")};
      if (choose) sessionPath = await choose(sessionPath);
      if (!sessionPath) return { cancelled: true };
      const previousSessionFile = this.session.sessionFile; const sessionManager = SessionManager.open(sessionPath,`,
      },
    ],
  },
  // No event can cancel pi's `/quit` or Ctrl+D.
  {
    name: "ask-before-exit",
    test: ["test/slow/endings.test.ts", "leaving asks first"],
    swaps: [
      interactive(
        'if (text === "/quit") {',
        `if (text === "/quit") { this.editor.setText(""); if (await ${handlerOf("onecode:exit")}?.() === false) return;`,
      ),
      interactive(
        "handleCtrlD() {",
        `async handleCtrlD() { if (await ${handlerOf("onecode:exit")}?.() === false) return;`,
      ),
    ],
  },
  // pi names a project's folder of sessions after its whole path.
  {
    name: "long-paths",
    test: ["test/session/surroundings.test.ts", "a project whose path is longer than a file name"],
    swaps: [sessions('"sessions", safePath);', `"sessions", ${feature("core/paths")}.fitName(safePath));`)],
  },
  // pi would add entries of its own version to a session of a later one.
  {
    name: "newer-session",
    test: ["test/session/formats.test.ts", "a session is refused"],
    swaps: [
      sessions(
        "if (version >= CURRENT_SESSION_VERSION)",
        `if (version > CURRENT_SESSION_VERSION) throw new Error("A newer onecode wrote this session. Update to open it.");
      if (version >= CURRENT_SESSION_VERSION)`,
      ),
    ],
  },
];
