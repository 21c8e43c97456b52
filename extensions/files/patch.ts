import { lstatSync } from "node:fs";
import { type Static, Type } from "typebox";
import { attempt } from "#core/errors";
import type { PatchDetails } from "#core/file-tools";
import { resolveToolPath } from "#core/paths";
import { type Guard, refuse } from "#core/pipeline";
import { plainText } from "#core/safe-text";
import { parseShell } from "#core/shell/parse";
import { type Access, textResult } from "#core/tool";
import { outcomeOf, type Planner, previewOf } from "./changes.ts";
import { formatUnified } from "./diff.ts";
import { EMPTY } from "./document.ts";
import { alter, checkPresent, checkWhollySeen, type Desk, type Draft, faulty, type Obstacle } from "./draft.ts";
import description from "./patch.md";
import { mapPaths, parsePatch, type Section, sideOf } from "./patch-format.ts";
import { matchHunks } from "./patch-match.ts";
import { WHOLE } from "./spans.ts";
import { shortPath } from "./workspace.ts";
import { writeTool } from "./write.ts";

const parameters = Type.Object({
  input: Type.String({ description: "The whole patch" }),
  workdir: Type.Optional(Type.String({ description: "Where its paths start" })),
});
type Input = Static<typeof parameters>;
type Steps = ReturnType<NonNullable<Planner<typeof parameters, PatchDetails>["steps"]>>;

export function createPatchTool(desk: Desk): Planner<typeof parameters, PatchDetails> {
  const { core } = desk;
  const { home } = core.host.paths;

  function normalize({ input, workdir }: Input): Input {
    const folder = workdir ? resolveToolPath(workdir, desk.shellCwd(), home) : undefined;
    return { input: mapPaths(input, (path) => (folder ? resolveToolPath(path, folder, home) : desk.resolve(path))) };
  }

  /** The two ends of a move are one change. */
  const isListed = (draft: Draft, all: readonly Draft[]): boolean =>
    draft.bytes !== undefined || !all.some(({ source, bytes }) => source === draft && bytes);

  return {
    name: "apply_patch",
    label: "Patch",
    deferred: true,
    description: description.trim(),
    parameters,
    normalize,
    access: ({ input }) => accessesOf(sectionsOf(input)),
    steps: ({ input }) => sectionsOf(input).flatMap(stepsOf),
    subject({ input }) {
      const paths = typeof input === "string" ? [...input.matchAll(/^\*\*\* \w+ File: *(.+)\r?\n/gm)] : [];
      return [...new Set(paths.map(([, path = ""]) => (path.startsWith("/") ? shortPath(core, path) : path)))].join(
        ", ",
      );
    },
    async plan({ input }, open) {
      const obstacles: Obstacle[] = [];
      const sections = parsePatch(input);
      for (const section of sections) {
        const draft = open(section.path);
        if (obstacles.some((earlier) => earlier.draft === draft)) continue;
        const obstacle = await applySection(desk, section, open);
        if (obstacle) obstacles.push(obstacle);
      }
      const [first] = obstacles;
      if (!first || sections.length === 1) return obstacles;
      return [faulty(first.draft, "No file of the patch was changed, so send all of it again."), ...obstacles];
    },
    preview(drafts, diffOf) {
      const files = drafts.filter((draft) => isListed(draft, drafts));
      const heading = (draft: Draft): string => outcomeOf(desk, draft).replace(/^(Creat|Updat|Delet|Mov)ed/, "$1e");
      const diffs = files.map((draft) => ({ draft, diff: diffOf(draft) }));
      const parts = diffs.flatMap(({ draft, diff }) => [heading(draft), formatUnified(diff) || []].flat());
      const shown = diffs.map(({ draft, diff }) => ({
        ...previewOf(draft, diff),
        heading: files.length > 1 || draft.source ? heading(draft) : undefined,
      }));
      return { text: parts.join("\n"), files: shown };
    },
    report(written) {
      const drafts = written.map(({ draft }) => draft);
      const listed = written.filter(({ draft }) => isListed(draft, drafts));
      const total = (key: "added" | "removed"): number => listed.reduce((sum, { details }) => sum + details[key], 0);
      const diffs = listed.flatMap(({ draft, details }) => [`  ${plainText(outcomeOf(desk, draft))}`, details.diff]);
      return textResult(listed.map(({ line }) => line).join("\n") || "No file changed.", {
        version: 1,
        kind: "patch",
        files: written.flatMap(({ draft, details }) => (draft.bytes ? details : [])),
        deleted: written.flatMap(({ draft, details }) => (draft.bytes ? [] : details.file)),
        diff: diffs.filter(Boolean).join("\n"),
        added: total("added"),
        removed: total("removed"),
      });
    },
  };
}

/** A patch in a command has become a call of the tool by now, unless the command does more. */
export function createPatchGuard({ core }: Desk): Guard {
  return ({ accesses: [access] }) => {
    if (access?.kind !== "command" || !access.command.includes("*** Begin Patch")) return undefined;
    const { commands } = parseShell(access.command, { cwd: access.cwd, home: core.host.paths.home });
    if (!commands.some(({ words }) => /^apply[_-]?patch$/.test(words[0]?.value ?? ""))) return undefined;
    return refuse(
      "Nothing ran: apply_patch is a tool, not a program. Send the patch in a call of its own, and the other commands in another.",
    );
  };
}

function sectionsOf(patch: string): Section[] {
  // A malformed patch touches nothing: the guard refuses it, with the cause.
  return attempt(() => parsePatch(patch)) ?? [];
}

function accessesOf(sections: readonly Section[]): Access[] {
  const moves = sections.flatMap((section) =>
    section.kind === "update" && section.moveTo ? { from: section.path, to: section.moveTo } : [],
  );
  const written = new Set([...sections.map(({ path }) => path), ...moves.map(({ to }) => to)]);
  // Under its new name, a file is no longer covered by a rule against reading it.
  return [
    ...[...written].map((path) => ({ kind: "write", path }) as const),
    ...moves.map(({ from }) => ({ kind: "read", path: from }) as const),
  ];
}

function stepsOf(section: Section): Steps {
  const write = (path: string, content: string) => ({ name: "write", input: { path, content } }) as const;
  if (section.kind !== "update") return [write(section.path, section.kind === "add" ? section.content : "")];
  const { path, moveTo, hunks } = section;
  const edits = hunks.map((hunk) => {
    const edit = { oldText: sideOf(hunk, "-").join("\n"), newText: sideOf(hunk, "+").join("\n") };
    return { name: "edit", input: { path: moveTo ?? path, edits: [edit] } } as const;
  });
  return moveTo ? [write(path, ""), ...(edits.length > 0 ? edits : [write(moveTo, "")])] : edits;
}

async function applySection(
  desk: Desk,
  section: Section,
  open: (path: string) => Draft,
): Promise<Obstacle | undefined> {
  const { path } = section;
  const draft = open(path);
  if (section.kind === "add") {
    // Deleting a file and adding it again is a way to write it, and keeps its encoding and line ends too.
    return alter(desk, draft, { creates: true, change: (text) => writeTool.change(section, text) });
  }
  const moveTo = section.kind === "update" && section.moveTo !== path ? section.moveTo : undefined;
  if (section.kind === "delete" || moveTo) {
    const absent = await checkPresent(desk, draft);
    if (absent) return absent;
    if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) {
      return faulty(draft, `${path} is a symbolic link. Remove or move it in bash.`);
    }
  }
  if (section.kind === "delete") {
    const unseen = checkWhollySeen(desk, draft);
    if (!unseen) draft.bytes = undefined;
    return unseen;
  }
  const change = (text: string) => {
    if (desk.view.render(path, text) !== undefined) throw new Error(`Change ${path} with ${desk.view.editTool}.`);
    try {
      return { splices: matchHunks(text, section.hunks), message: "" };
    } catch (error) {
      throw new Error(`The patch does not fit ${path}, so nothing changed.\n${(error as Error).message}`);
    }
  };
  const obstacle = section.hunks.length > 0 ? await alter(desk, draft, { creates: false, change }) : undefined;
  return obstacle ?? (moveTo ? move(desk, draft, open(moveTo)) : undefined);
}

async function move(desk: Desk, from: Draft, to: Draft): Promise<Obstacle | undefined> {
  if (from === to) return faulty(from, `${from.path} and its new name are one file. Rename it in bash.`);
  const obstacle = (await checkPresent(desk, to, true)) ?? checkWhollySeen(desk, to);
  if (obstacle) return obstacle;
  const source = from.source ?? (from.old && from);
  Object.assign(to, {
    bytes: from.bytes,
    document: from.document,
    seen: from.seen,
    source: source === to ? undefined : source,
  });
  Object.assign(from, { bytes: undefined, document: EMPTY, seen: WHOLE, source: undefined });
  return undefined;
}
