/** Requests in a line, and as JSON. */
import { basename } from "node:path";
import type { Asking } from "#core/ask";
import type { JsonObject } from "#core/json";
import { displayPath } from "#core/paths";
import { plainLine, revealedLine } from "#core/safe-text";
import { counted } from "#ui/format";
import type { Posting } from "./store.ts";

/** Such as `shop · add a cache`. */
export function sessionLabel({ cwd, task }: Pick<Posting, "cwd" | "task">): string {
  return plainLine([basename(cwd), task].filter(Boolean).join(" · "));
}

/** Such as `Run npm publish`, safe for a terminal. */
export function summaryOf(request: Asking, home: string): string {
  switch (request.kind) {
    case "questions":
      return counted(request.questions.length, "question");
    case "choice":
      return request.title;
    case "plan": {
      const steps = request.text.match(/^\d+[.)] /gm)?.length;
      return steps ? `Plan, ${counted(steps, "step")}` : "Plan";
    }
    case "approval": {
      const subjects = request.call.accesses.flatMap((access) => {
        if (access.kind === "command") return `Run ${access.command}`;
        if (access.kind === "url") return `Fetch ${access.url}`;
        if (access.kind !== "read" && access.kind !== "write") return [];
        return `${access.kind === "read" ? "Read" : "Edit"} ${displayPath(access.path, request.cwd, home)}`;
      });
      return revealedLine(subjects.join(", ") || `Use ${request.call.name}`);
    }
  }
}

/** Such as `now`, `12m`, `3h` or `2d`. */
export function ageOf(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}

/** An entry of `onecode inbox --json`. */
export function toJson(
  { id, sessionId, cwd, task, since, lastWords, request, parked }: Posting,
  home: string,
): JsonObject {
  const head = { id, kind: request.kind, session_id: sessionId, cwd, task, since, summary: summaryOf(request, home) };
  const common = { ...head, last_words: lastWords, agent: request.asker, parked: parked !== undefined };
  if (request.kind === "questions") return { ...common, questions: request.questions };
  const menu = {
    ...common,
    title: request.title,
    choices: request.choices.map(({ value, label }) => ({ value, label })),
  };
  if (request.kind === "plan") return { ...menu, plan: request.text };
  if (request.kind === "choice") return { ...menu, body: request.body };
  const { call, reasons, rules, preview } = request;
  return { ...menu, tool_name: call.name, tool_input: call.input, reasons, rules, preview: preview?.text };
}
