import { dirname, join } from "node:path";
import { formatSize } from "@earendil-works/pi-coding-agent";
import type { Host } from "#core/host";
import { displayPath, namesIn } from "#core/paths";
import { plainLine } from "#core/safe-text";
import { counted, formatAge } from "#ui/format";
import type { Paint } from "#ui/pages";
import { Picker, type PickerAction, type PickerRow } from "#ui/picker";
import { type Session, SessionScan, sessionFiles } from "./sessions.ts";

export interface SessionPicking {
  readonly cwd: string;
  /** Where this folder's sessions are saved. */
  readonly folder: string;
  /** The file of the session that is open. */
  readonly current?: string;
  readonly query?: string;
  readonly actions?: readonly PickerAction<Session>[];
  choose(session: Session): void;
  redraw(): void;
}

/** This folder's sessions, and with Tab every folder's. `rescan` reads them again after a change. */
export function sessionPicker({ paths }: Host, paint: Paint, picking: SessionPicking) {
  const { cwd, folder, current } = picking;
  const root = join(paths.agent, "sessions");
  // With `--session-dir`, all projects share one folder.
  const isShared = dirname(folder) !== root;
  let isEverywhere = false;
  let folders: readonly string[] = [];
  function open(): SessionScan {
    folders = isEverywhere && !isShared ? namesIn(root).map((name) => join(root, name)) : [folder];
    const accepts = (session: Session): boolean => isEverywhere || !isShared || session.cwd === cwd;
    return new SessionScan(sessionFiles(folders), accepts, picking.redraw);
  }
  let scan = open();

  function row({ path, name, firstPrompt, modifiedMs, prompts, bytes, cwd: place }: Session): PickerRow {
    const prompt = plainLine(firstPrompt) || "(no prompt)";
    const facts = [
      path === current ? "open now" : formatAge(modifiedMs),
      counted(prompts, "prompt"),
      formatSize(bytes),
    ];
    const where = isEverywhere && plainLine(displayPath(place, "/\0", paths.home));
    return {
      text: name ? `${plainLine(name)} · ${prompt}` : prompt,
      columns: facts,
      detail: [...facts.slice(1), where, prompt].filter(Boolean).join(" · "),
    };
  }
  const widen: PickerAction<Session> = {
    key: "tab",
    hint: () => (isEverywhere ? "this folder" : "all folders"),
    run() {
      isEverywhere = !isEverywhere;
      scan = open();
      picker.moveTo(0);
    },
  };
  const picker = new Picker<Session>(paint, {
    title: () => `Resume a session ${isEverywhere ? "of any folder" : "of this folder"}`,
    placeholder: "Type to search what was said",
    query: picking.query,
    items: (query, wanted) => scan.matching(query, wanted),
    row,
    empty: () => (scan.isFinished() ? "No session found." : "Searching…"),
    verb: "resume",
    choose: picking.choose,
    actions: [widen, ...(picking.actions ?? [])],
  });
  if (!picking.query && current && scan.matching("", 2)[0]?.path === current) picker.moveTo(1);
  return {
    picker,
    folders: () => folders,
    rescan(): void {
      scan = open();
    },
  };
}
