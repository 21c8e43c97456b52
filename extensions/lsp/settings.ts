import { type Static, Type } from "typebox";
import type { Setting } from "#core/config/settings";

export const LSP_ENABLED = {
  key: "lsp.enabled",
  schema: Type.Boolean({
    description: "Start language servers and report new diagnostics after edits.",
    default: true,
  }),
} satisfies Setting;

export const DEFAULT_WAIT_SECONDS = 2;

export const LSP_WAIT = {
  key: "lsp.waitSeconds",
  schema: Type.Number({
    description: "How long a turn waits for diagnostics after edits. Later ones come with a later request.",
    default: DEFAULT_WAIT_SECONDS,
    minimum: 0,
    maximum: 120,
  }),
} satisfies Setting;

/** The shape of an entry in a plugin's `.lsp.json`, with three fields of our own at the end. */
export const SERVER_ENTRY = Type.Object({
  command: Type.Optional(Type.String({ minLength: 1 })),
  args: Type.Optional(Type.Array(Type.String())),
  extensionToLanguage: Type.Optional(Type.Record(Type.String(), Type.String())),
  env: Type.Optional(Type.Record(Type.String(), Type.String())),
  initializationOptions: Type.Optional(Type.Unknown()),
  settings: Type.Optional(Type.Record(Type.String(), Type.Unknown())),
  rootMarkers: Type.Optional(Type.Array(Type.String())),
  runsProjectCode: Type.Optional(Type.Boolean()),
  disabled: Type.Optional(Type.Boolean()),
});
export type ServerEntry = Static<typeof SERVER_ENTRY>;

export const LSP_SERVERS = {
  key: "lsp.servers",
  schema: Type.Record(Type.String(), SERVER_ENTRY, {
    description: "More language servers by name, and changes to the built-in ones.",
    default: {},
  }),
} satisfies Setting;
