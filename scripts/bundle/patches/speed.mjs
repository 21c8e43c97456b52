// Edits that put off or skip work in pi and its libraries. Without a whole patch onecode would only be slower.
import { dependency, feature, interactive, ours, pi, tui } from "../substitute.mjs";

/** @typedef {import("../substitute.mjs").Substitution} Substitution */

/** @type {(file: string, granularity: string) => Substitution} */
const lazySegmenter = (file, granularity) => {
  const find = `new Intl.Segmenter(undefined, { granularity: "${granularity}" })`;
  return { file, find, put: `{ segment(text) { return (this.real ??= ${find}).segment(text); } }` };
};

/** @type {Substitution[]} */
const DEFERRED = [
  ...["core/model-config.js", "modes/interactive/theme/theme-schema.js"].map((file) => ({
    file: pi(file),
    find: '"typebox/compile"',
    put: ours("interpreted-schema"),
  })),
  {
    file: dependency("undici", "lib/dispatcher/client.js"),
    find: "require('./client-h2.js')",
    put: "(...args) => require('./client-h2.js')(...args)",
  },
  {
    file: tui("utils.js"),
    find: "/^\\p{RGI_Emoji}$/v",
    // The full set takes tens of milliseconds to compile. For one code unit, such as a prompt's mark, the two agree.
    put: "{ test: (text) => (text.length === 1 ? /\\p{Emoji_Presentation}/u : /^\\p{RGI_Emoji}$/v).test(text) }",
  },
  {
    file: tui("components/markdown.js"),
    find: 'import markedCjkFriendly from "marked-cjk-friendly";',
    put: `import cjkFriendly from "marked-cjk-friendly";
      let emStrong;
      const markedCjkFriendly = () => ({ tokenizer: { emStrong(...args) {
        return (emStrong ??= cjkFriendly().tokenizer.emStrong).apply(this, args);
      } } });`,
  },
  // marked builds a dozen expressions with Unicode classes, each of which takes most of a millisecond to parse.
  {
    file: dependency("marked", "lib/marked.esm.js"),
    find: "getRegex:()=>new RegExp(t,e)",
    put: `getRegex:()=>t.includes("\\\\p{")?require(${ours("lazy-regexp")}).lazyRegExp(t,e):new RegExp(t,e)`,
  },
  // The global loads all of Web Crypto.
  {
    file: dependency("@earendil-works/pi-ai", "dist/utils/uuid.js"),
    find: "globalThis.crypto.getRandomValues(bytes);",
    put: 'require("node:crypto").randomFillSync(bytes);',
  },
  lazySegmenter(tui("utils.js"), "grapheme"),
  lazySegmenter(tui("utils.js"), "word"),
  // The rarer grammars load when a code block names one. As a side file, they are handed the main file's highlighter.
  interactive("void loadAllHighlightLanguages()", "if (false) loadAllHighlightLanguages()"),
  {
    file: pi("utils/syntax-highlight.js"),
    find: "export function supportsLanguage(name) {",
    put: `let hasAll = false;
      export function supportsLanguage(name) {
        if (!hasAll && !hljs.getLanguage(name)) { hasAll = true; require("highlight.js/lib/index.js").default(hljs); }`,
  },
];

/** @type {Substitution[]} */
const ONE_REFRESH = [
  // pi checks every provider three times at the start, and uses only the last result.
  {
    file: pi("core/agent-session-services.js"),
    find: "signal: options.modelRuntimeSignal,",
    put: "signal: options.modelRuntimeSignal, refreshOnCreate: false,",
  },
  {
    file: pi("core/agent-session-services.js"),
    find: "modelRuntime.registerNativeProvider(provider);",
    put: "modelRuntime.registerNativeProvider(provider, true);",
  },
  {
    file: pi("core/model-runtime.js"),
    find: "registerNativeProvider(provider) {",
    put: "registerNativeProvider(provider, refreshFollows) {",
  },
  {
    file: pi("core/model-runtime.js"),
    find: '!provider.auth.apiKey ? "oauth" : "api_key");',
    put: '!provider.auth.apiKey ? "oauth" : "api_key"); if (refreshFollows) return;',
  },
];

/** @type {Substitution[]} */
const CATALOG = [
  // pi indexes each provider's models anew whenever it lists them, to merge in fetched ones that there seldom are.
  {
    file: pi("core/remote-catalog-provider.js"),
    find: "const merged = new Map();",
    put: "if (dynamic.length === 0) return [...baseline]; const merged = new Map();",
  },
  // To restore those, pi makes a dozen abort listeners for each of some 45 providers, though none is stored.
  {
    file: dependency("@earendil-works/pi-ai", "dist/models.js"),
    find: "const { generation, controller } = this.beginProviderRefresh(provider.id);",
    put: `if (provider.refreshModelsAuth === "configured" && !allowNetwork
        && await this.modelsStore.read(provider.id).then((stored) => !stored, () => false)) return;
      const { generation, controller } = this.beginProviderRefresh(provider.id);`,
  },
];

/** @type {Substitution[]} */
const SHALLOW_SCHEMAS = [
  // typebox copies all that is below a schema, twice, to mark it optional. Nothing changes a schema in place.
  {
    file: dependency("typebox", "build/system/memory/update.mjs"),
    find: "const result = Clone(current);",
    put: `const result = { ...current };
      for (const key of Object.getOwnPropertyNames(current))
        if (!Object.hasOwn(result, key)) Object.defineProperty(result, key, Object.getOwnPropertyDescriptor(current, key));`,
  },
];

/** @type {Substitution[]} */
const PLAIN_PARSER = [
  // After a few replies V8 optimises undici's HTTP parser, which takes 18 MB and more time than it ever saves.
  {
    file: dependency("undici", "lib/dispatcher/client-h1.js"),
    find: "llhttpInstance = lazyllhttp()",
    put: `llhttpInstance = require(${ours("baseline-wasm")}).unoptimised(lazyllhttp)`,
  },
];

/** @type {Substitution[]} */
const NO_COPY = [
  // Before each request pi copies the whole conversation, to keep it from handlers that there seldom are.
  {
    file: pi("core/extensions/runner.js"),
    find: "let currentMessages = structuredClone(messages);",
    put: `const isExposed = ["context", "context_with_system", "before_provider_request"].some((event) => this.hasHandlers(event));
      let currentMessages = isExposed ? structuredClone(messages) : [...messages];`,
  },
  // It also copies every tool's schema five times, to see whether one has changed.
  {
    file: dependency("@earendil-works/pi-ai", "dist/utils/transcript.js"),
    find: "JSON.parse(JSON.stringify(tool.parameters))",
    put: `require(${ours("plain-schema")}).plainSchema(tool.parameters)`,
  },
  {
    file: dependency("@earendil-works/pi-ai", "dist/utils/transcript.js"),
    find: "return JSON.stringify(toToolDeclaration(left)) === JSON.stringify(toToolDeclaration(right));",
    put: `const [a, b] = [toToolDeclaration(left), toToolDeclaration(right)];
      return Object.keys({ ...a, ...b }).every((key) => a[key] === b[key]) || JSON.stringify(a) === JSON.stringify(b);`,
  },
];

/** @type {Substitution[]} */
const ONE_CONTEXT = [
  // For each event, and so for each delta, pi builds a context of 18 closures that only look into the runner.
  {
    file: pi("core/extensions/runner.js"),
    find: "    createContext() {",
    put: "createContext() { return (this.context ??= this.newContext()); } newContext() {",
  },
  // A tool's is the only one that pi adds to.
  {
    file: pi("core/extensions/runner.js"),
    find: "Object.defineProperties(this.createContext(), {",
    put: "Object.defineProperties(this.newContext(), {",
  },
];

/** @type {Substitution[]} */
const WHOLE_BODY = [
  // `fetch` makes a stream of a request's text, and a second one that holds a copy of it. A redirect uses neither.
  {
    file: dependency("undici", "lib/web/fetch/index.js"),
    find: "if (request.body?.source != null) {",
    put: "if (request.body?.source != null && typeof request.body.source !== 'string') {",
  },
  {
    file: dependency("undici", "lib/web/fetch/index.js"),
    find: "await dispatch({ body: requestBody })",
    put: "await dispatch({ body: typeof request.body?.source === 'string' ? request.body.source : requestBody })",
  },
];

/** @type {Substitution[]} */
const TOOLS_AT_ONCE = [
  // pi rebuilds its registry for each new tool, which is quadratic in a server's tools. See `Tools.addAll`.
  {
    file: pi("core/extensions/loader.js"),
    find: "runtime.refreshTools();",
    put: "if (!tool.moreFollow) runtime.refreshTools();",
  },
];

/** @type {Substitution[]} */
const STREAMING = [
  // For each frame pi highlights and wraps the whole of the block that is streaming, and no renderer sees a reply.
  ...["text", "thinking"].map((source) => ({
    file: pi("modes/interactive/components/assistant-message.js"),
    find: `new Markdown(${source},`,
    put: `new (${feature("transcript/streaming")}.StreamingMarkdown)(() => this.isStreaming, ${source},`,
  })),
  // pi draws a frame for each delta, up to 60 a second.
  interactive(
    "this.session.subscribe(async (event) => {\n            await this.handleEvent(event);\n        })",
    `this.session.subscribe(require(${ours("paced")}).paced((event) => this.handleEvent(event)))`,
  ),
];

/** @type {import("../substitute.mjs").Patch[]} */
export const SPEED = [
  { name: "deferred-imports", bench: "start-up", swaps: DEFERRED },
  { name: "one-refresh", bench: "start-up", swaps: ONE_REFRESH },
  { name: "catalog", bench: "start-up", swaps: CATALOG },
  { name: "shallow-schemas", bench: "start-up", swaps: SHALLOW_SCHEMAS },
  { name: "plain-parser", bench: "tool-calls", swaps: PLAIN_PARSER },
  { name: "no-copy", bench: "long-session", swaps: NO_COPY },
  { name: "one-context", bench: "agents", swaps: ONE_CONTEXT },
  { name: "whole-body", bench: "long-session", swaps: WHOLE_BODY },
  { name: "tools-at-once", bench: "mcp", swaps: TOOLS_AT_ONCE },
  { name: "streaming", bench: "streaming", swaps: STREAMING },
];

const grammars = dependency("highlight.js", "lib/index.js");

/**
 * For side files, by the specifier that each is built from.
 * @type {Record<string, Substitution[]>}
 */
export const SIDE_SUBSTITUTIONS = {
  "highlight.js/lib/index.js": [
    { file: grammars, find: "module.exports = hljs;", put: "};" },
    { file: grammars, find: "var hljs = require('./core');", put: "module.exports = (hljs) => {" },
  ],
};
