/** Keeps track of what the model sees of files by other ways than `read`. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { attempt } from "#core/errors";
import type { SeenFile, Span } from "#core/file-tools";
import { followLinks } from "#core/paths";
import type { AfterStep, ToolCall } from "#core/pipeline";
import { isReadOnly } from "#core/shell/effects";
import { parseShell } from "#core/shell/parse";
import type { ShellLine } from "#core/shell/types";
import { textOf } from "#core/tool";
import { type Snapshot, snapshot, statOf } from "./disk.ts";
import { toDocument } from "./document.ts";
import { holdsAll, locate } from "./locate.ts";
import { textsByFile } from "./outputs.ts";
import { type Check, describeOutsideChanges } from "./outside-changes.ts";
import { recall } from "./recall.ts";
import { union, unseenIn, WHOLE } from "./spans.ts";
import { restoreSeen, saveSeen } from "./stored.ts";
import { formOf, isReadable, type Workspace } from "./workspace.ts";

/** Calls that only read change nothing, so after them the older files wait for another kind of call, or a prompt. */
const CHECKED_AFTER_READS = 20;
/** How much of the files that one output names is compared with it. */
const MAX_COMPARED_BYTES = 4 * 1024 * 1024;

/** Text that a refusal is about to show. */
export interface Offer {
  readonly file: SeenFile;
  readonly text: string;
  readonly spans: readonly Span[];
  /** The words of the refusal that show it. */
  readonly shown: string;
}

export interface Sight {
  /** Counts as seen whatever `shown` holds of the file as it is now. */
  markSeen(path: string, shown: string): void;
  /** All that the model has seen of a file as it is now, in the file's `form`. Slower than what `known` holds. */
  search(file: SeenFile, now: Snapshot, form: string): Span[];
  /** It counts once the model has got the refusal, and so not for another call of the same reply. */
  offer(offer: Offer): void;
  /** What the refusals of this reply have shown of the file. */
  offered(file: SeenFile): Span[];
  before(call: ToolCall): void;
  readonly after: AfterStep;
}

export function installSight(workspace: Workspace): Sight {
  const { core, known } = workspace;
  const { pi, notices } = core;
  let conversation: { manager: ExtensionContext["sessionManager"]; restored: number } | undefined;
  let offers: (Offer & { basis: string | undefined; isSent?: boolean })[] = [];
  let hasOnlyRead: boolean | undefined;

  const describe = (check?: Check): string | undefined =>
    describeOutsideChanges(workspace, { ...check, maxChars: core.window.largestResultBytes() });
  function report(check?: Check): void {
    const news = describe(check);
    if (news) notices.add(news);
  }

  function takeOffers(): void {
    for (const { file, text, spans, basis, isSent } of offers) {
      // A later call of the reply may have changed the file.
      if (!isSent || ![basis, file.hash].includes(known.get(file.real)?.seen.hash)) continue;
      known.add(file, text, spans);
      known.unsaved.add(file.real);
    }
    offers = [];
  }

  function restore({ sessionManager: manager }: ExtensionContext): void {
    const branch = manager.getBranch();
    restoreSeen(known, branch);
    conversation = { manager, restored: branch.length };
  }
  core.session.onStart(restore);
  pi.on("session_tree", (_event, ctx) => restore(ctx));
  pi.on("tool_execution_end", ({ result, isError }) => {
    const sent = isError && offers.length > 0 ? textOf(result?.content ?? []) : "";
    for (const offer of offers) offer.isSent ||= sent.includes(offer.shown);
  });
  pi.on("turn_start", () => saveSeen(pi, known));
  pi.on("agent_end", () => {
    hasOnlyRead = undefined;
    takeOffers();
    saveSeen(pi, known);
  });
  notices.poll(() => {
    takeOffers();
    const latest = hasOnlyRead ? CHECKED_AFTER_READS : undefined;
    hasOnlyRead = undefined;
    return describe({ latest });
  });

  return {
    markSeen: (path, shown) => void compare(workspace, path, shown, true),
    search({ path, real, hash }, { stats }, form) {
      const file = known.get(real)?.seen.hash === hash ? known.get(real) : undefined;
      const past = conversation && { branch: conversation.manager.getBranch(), restored: conversation.restored };
      const recalled = past ? recall(workspace, past, { path, text: form, changedAt: stats.ctimeMs }) : [];
      return union(file?.spans ?? [], recalled, file?.unplaced ? locate(form, file.unplaced.join("\n")) : []);
    },
    offer: (offer) => void offers.push({ ...offer, basis: known.get(offer.file.real)?.seen.hash }),
    offered: ({ real, hash }) =>
      union(
        ...offers
          .filter(({ file, isSent }) => isSent && file.real === real && file.hash === hash)
          .map(({ spans }) => spans),
      ),
    before(call) {
      if (call.accesses.length > 0)
        hasOnlyRead = hasOnlyRead !== false && call.accesses.every(({ kind }) => kind === "read");
      // What has changed by now is not this command's work.
      const line = lineOf(workspace, call);
      if (line && !isReadOnly(line)) report();
    },
    after(call, { content }) {
      const line = lineOf(workspace, call);
      const targets = new Set(call.targets.values());
      // After an edit, that is the work of a hook, such as a formatter.
      if (call.countsAs === "edit") report({ latest: targets.size, isOwn: (real) => targets.has(real) });
      if (!line && call.name !== "grep") return undefined;
      report(line && !isReadOnly(line) ? { isOwn: () => true } : undefined);
      let room = MAX_COMPARED_BYTES;
      for (const [path, shown] of textsByFile(textOf(content), core.session.cwd(), line)) {
        room -= compare(workspace, path, shown, false, room);
      }
      return undefined;
    },
  };
}

function lineOf({ core }: Workspace, { accesses }: ToolCall): ShellLine | undefined {
  const access = accesses.find((one) => one.kind === "command");
  return access && parseShell(access.command, { cwd: access.cwd, home: core.host.paths.home });
}

/**
 * Records what `shown` holds of a file, and returns how many bytes that took to read.
 * @param isCleared The gate has allowed this file to be read. Otherwise a guessed line could open a closed one.
 */
function compare(
  workspace: Workspace,
  path: string,
  shown: string,
  isCleared: boolean,
  room = Number.POSITIVE_INFINITY,
): number {
  const { known } = workspace;
  const real = followLinks(path);
  // A file that cannot be read cannot be edited either.
  const now = attempt(() => ((statOf(real)?.size ?? 0) <= room ? snapshot(real) : undefined));
  const text = now && toDocument(now.bytes)?.text;
  if (!now || text === undefined) return now?.bytes.length ?? 0;

  const form = formOf(workspace, path, text);
  const spans = holdsAll(text, shown) ? WHOLE : locate(form, shown);
  const earlier = known.get(real);
  const old = earlier?.seen.hash === now.hash ? earlier.spans : [];
  const isNews = spans.some(([start, end]) => unseenIn(form, old, [start, Math.min(end, form.length)]).length > 0);
  const isWhole = isNews && unseenIn(form, union(old, spans)).length === 0;
  if (isNews && (isCleared || isWhole || isReadable(workspace, path, real))) {
    known.add({ path, real, hash: now.hash }, text, spans, now.stamp).isGlimpsed =
      !isCleared && !isWhole && (!earlier || earlier.isGlimpsed);
    known.unsaved.add(real);
  }
  return now.bytes.length;
}
