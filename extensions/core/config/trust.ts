import { hash } from "node:crypto";
import { join } from "node:path";
import type { Host } from "#core/host";
import { isObject, type JsonObject, objectOf } from "#core/json";
import type { Project } from "#core/project";
import { readJsonValues, updateJsonFile, valueAt } from "./json-file.ts";
import type { Layer } from "./layers.ts";
import { claimProjectFolder, projectFolder } from "./project-folder.ts";
import type { Setting } from "./settings.ts";

/** One thing that a project's files would switch on. An approval is for exactly this kind, file and content. */
export interface TrustItem {
  /** For a setting, its key. Otherwise a short name for people, such as `MCP server`. */
  readonly kind: string;
  readonly file: string;
  /** Any JSON. It should hold everything that decides what would happen. */
  readonly content: unknown;
  /** What the dialog shows for it. Default: the content. Outside text, not yet made safe for a terminal. */
  readonly lines?: readonly string[];
}

export interface TrustScope {
  readonly host: Host;
  readonly project: Project;
  readonly layers: readonly Layer[];
}

/** What one feature would switch on. It needs no session, and runs at every start: keep it quick. */
export type TrustSource = (scope: TrustScope) => TrustItem[];

/** What the user has approved. It lasts for the process, and reads and writes each project's `trust.json`. */
export interface Trust {
  isTrusted(project: Project, item: TrustItem): boolean;
  /** The items hold for this run even if saving them fails, in which case this rejects. */
  approve(project: Project, items: readonly TrustItem[], span: "run" | "always"): Promise<void>;
  /** Notes that the user said no, so that this run does not ask again. */
  decline(items: readonly TrustItem[]): void;
  wasDeclined(item: TrustItem): boolean;
  /** Withdraws every approval for the project. */
  revoke(project: Project): Promise<void>;
}

const VERSION = 1;
/** Older approvals are kept so that switching branches does not ask each time. */
const MAX_SAVED = 500;
/** All that Claude Code's own trust flag counts for. */
const CLAUDE_FLAG_COVERS: readonly string[] = ["permissions.allow", "permissions.additionalDirectories"];

export function createTrust(host: Host): Trust {
  const approvedByRoot = new Map<string, Set<unknown>>();
  const declined = new Set<string>();
  let claudeProjects: JsonObject | undefined;

  function approved(project: Project): Set<unknown> {
    let hashes = approvedByRoot.get(project.root);
    if (!hashes) {
      hashes = new Set(savedHashes(readJsonValues(join(projectFolder(host, project), "trust.json"))));
      approvedByRoot.set(project.root, hashes);
    }
    return hashes;
  }

  function claudeTrusts({ root }: Project): boolean {
    claudeProjects ??= objectOf(readJsonValues(host.paths.claudeJson).projects);
    return valueAt(claudeProjects[root], "hasTrustDialogAccepted") === true;
  }

  function save(project: Project, change: (hashes: unknown[]) => unknown[]): Promise<void> {
    return updateJsonFile(join(claimProjectFolder(host, project), "trust.json"), (current) => [
      { path: ["version"], value: VERSION },
      { path: ["approved"], value: change(savedHashes(current)) },
    ]);
  }

  return {
    isTrusted: (project, item) =>
      host.options.trustProject ??
      (approved(project).has(hashOf(item)) || (CLAUDE_FLAG_COVERS.includes(item.kind) && claudeTrusts(project))),
    async approve(project, items, span) {
      const hashes = items.map(hashOf);
      for (const hash of hashes) approved(project).add(hash);
      if (span === "always") await save(project, (saved) => [...new Set([...hashes, ...saved])].slice(0, MAX_SAVED));
    },
    decline(items) {
      for (const item of items) declined.add(hashOf(item));
    },
    wasDeclined: (item) => declined.has(hashOf(item)),
    async revoke(project) {
      approved(project).clear();
      await save(project, () => []);
    },
  };
}

/** The item that `Settings` asks about before it uses a key of a file that comes with the project. */
export function settingItem({ file, values }: Pick<Layer, "file" | "values">, key: string): TrustItem {
  return { kind: key, file, content: valueAt(values, key) };
}

/** Offers each of these settings that needs trust, where a file that comes with the project sets it. */
export function settingsSource(settings: readonly Setting[]): TrustSource {
  const needing = settings.filter(({ reach = "trusted" }) => reach === "trusted");
  return ({ layers }) =>
    layers
      .filter(({ shipped }) => shipped)
      .flatMap((layer) =>
        needing.flatMap(({ key, offer = (item) => item }) => {
          const item = settingItem(layer, key);
          return isEmpty(item.content) ? [] : (offer(item) ?? []);
        }),
      );
}

/** Everything that the sources would switch on, each once. An item for `askUser` stands for `askUser.noteKey` too. */
export function trustItems(sources: readonly TrustSource[], scope: TrustScope): TrustItem[] {
  const all = sources.flatMap((source) => source(scope));
  const outermost = all.filter(
    ({ kind, file }) => !all.some((it) => it.file === file && kind.startsWith(`${it.kind}.`)),
  );
  return [...Map.groupBy(outermost, hashOf).values()].flatMap(([first]) => first ?? []);
}

function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "object" && Object.keys(value).length === 0);
}

function savedHashes({ version, approved }: JsonObject): unknown[] {
  return version === VERSION && Array.isArray(approved) ? approved : [];
}

function hashOf({ kind, file, content }: TrustItem): string {
  const sorted = (_key: string, value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return hash("sha256", JSON.stringify([kind, file, content], sorted));
}
