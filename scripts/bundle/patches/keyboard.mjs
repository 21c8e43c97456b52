// How pi reads the keyboard, below any event that an extension gets.
import { interactive, ours, pi, tui } from "../substitute.mjs";

const STRAY_TEXT = `require(${ours("stray-text")})`;
const SETTINGS_LIST = tui("components/settings-list.js");

/** @type {import("../substitute.mjs").Patch[]} */
export const KEYBOARD = [
  // After a paste whose end marker was lost, pi would take every later key for more of the paste.
  {
    name: "unended-paste",
    test: ["test/session/typing.test.ts", "a paste keeps its tabs, and ends after a pause"],
    swaps: [
      {
        file: tui("stdin-buffer.js"),
        find: "    process(data) {",
        put: `process(data) { require(${ours("unended-paste")}).feed(this, data); } processChunk(data) {`,
      },
    ],
  },
  // A tab means something in a Makefile or a table. pi's renderer draws one as spaces.
  {
    name: "pasted-tabs",
    test: ["test/session/typing.test.ts", "a paste keeps its tabs, and ends after a pause"],
    swaps: [
      { file: tui("components/editor.js"), find: '.replace(/\\t/g, "    ")', put: "" },
      {
        file: tui("components/editor.js"),
        find: 'char === "\\n" || char.charCodeAt(0) >= 32',
        put: 'char === "\\n" || char === "\\t" || char.charCodeAt(0) >= 32',
      },
    ],
  },
  // A completion can hold a file's name, and goes into the list and the prompt as it is.
  {
    name: "plain-completions",
    test: ["test/session/typing.test.ts", "a completed name cannot drive the terminal"],
    swaps: [
      {
        file: tui("components/editor.js"),
        find: "if (options.force && options.explicitTab && suggestions.items.length === 1) {",
        put: `suggestions.items = suggestions.items.map(require(${ours("plain-completion")}).plainCompletion);
        if (options.force && options.explicitTab && suggestions.items.length === 1) {`,
      },
    ],
  },
  // pi's selectors ignore letters or move on j and k, so the Enter after a sentence would trust, fork or delete.
  {
    name: "stray-text",
    test: ["test/session/typing.test.ts", "nor in pi's own selectors"],
    swaps: [
      {
        file: pi("modes/interactive/components/extension-selector.js"),
        find: "handleInput(keyData) {",
        put: `handleInput(keyData) {
          if (${STRAY_TEXT}.takesAsText(this, keyData, (title) => theme.fg("accent", theme.bold(title)))) return;`,
      },
      interactive(
        "const selector = new ExtensionSelectorComponent(title, options, (option) => finish(option), () => finish(undefined),",
        `const keep = (option) => { finish(option); if (selector.strayText) this.editor.insertTextAtCursor?.(selector.strayText); };
        const selector = new ExtensionSelectorComponent(title, options, keep, () => keep(undefined),`,
      ),
      interactive(
        "const created = create(done);",
        `const created = create(done);
        if ([TrustSelectorComponent, UserMessageSelectorComponent].includes(created.component.constructor))
          ${STRAY_TEXT}.closeOnText(created.focus, done, this.ui);`,
      ),
      {
        file: pi("modes/interactive/components/session-selector.js"),
        find: "// Handle delete confirmation state first - intercept all keys",
        put: `if (this.confirmingDeletePath !== null && ${STRAY_TEXT}.isText(keyData)) this.setConfirmingDeletePath(null);`,
      },
    ],
  },
  // In pi's searchable lists a space, or the Enter after "go on", would change a setting or remove a credential.
  {
    name: "stray-search",
    test: ["test/session/typing.test.ts", "a sentence finds nothing in a list that has a search"],
    swaps: [
      ...[
        SETTINGS_LIST,
        ...["oauth-selector", "scoped-models-selector", "settings-submenu", "thinking-selector"].map((name) =>
          pi(`modes/interactive/components/${name}.js`),
        ),
      ].map((file) => ({ file, find: "fuzzyFilter(", put: `${STRAY_TEXT}.filterByWords(` })),
      {
        file: SETTINGS_LIST,
        find: '(data === " " && (!this.searchEnabled || this.searchInput?.getValue().length === 0))',
        put: "false",
      },
      { file: SETTINGS_LIST, find: ', "space"].join("/")', put: '].join("/")' },
    ],
  },
];
