import { Type } from "typebox";
import type { Core } from "#core/core";
import { jobName, jobStatus } from "#core/job-text";
import { parseJson } from "#core/json";
import { plainLine } from "#core/safe-text";
import { type Access, type Tool, textResult } from "#core/tool";
import guide from "./guide.md";
import type { Library } from "./library.ts";
import type { Runs } from "./runs.ts";

const LISTED_SAVED = 50;
const DESCRIPTION_LENGTH = 200;

const Input = Type.Object({
  script: Type.Optional(Type.String()),
  scriptPath: Type.Optional(Type.String()),
  name: Type.Optional(Type.String({ description: "A saved workflow" })),
  args: Type.Optional(Type.Unknown({ description: "Any JSON value" })),
  resumeFromRunId: Type.Optional(Type.String()),
  tokenBudget: Type.Optional(Type.Integer({ minimum: 1 })),
});

export interface ToolParts {
  runs(): Runs;
  started(id: string): void;
}

export function workflowTool({ session, can }: Core, parts: ToolParts): Tool<typeof Input> {
  return {
    name: "workflow",
    label: "Workflow",
    description:
      "Run a JavaScript script that directs many agents. Costly: use it only when the user asks for a workflow or says ultracode. Call it with no arguments first, for the authoring guide and the saved workflows.",
    parameters: Input,
    normalize: (input) => (input.scriptPath ? { ...input, scriptPath: session.resolve(input.scriptPath) } : input),
    access({ scriptPath, name }): Access[] {
      if (scriptPath) return [{ kind: "read", path: scriptPath }];
      return name ? [{ kind: "name", name }] : [];
    },
    subject: ({ script, scriptPath, name, resumeFromRunId }) =>
      name || scriptPath || /\bname["']?\s*:\s*["'`]([^"'`]+)/.exec(script ?? "")?.[1] || resumeFromRunId,
    async execute({ input, signal, ctx }) {
      const runs = parts.runs();
      if (!(input.script || input.scriptPath || input.name || input.resumeFromRunId)) {
        return textResult(guide + savedList(runs.library()));
      }
      const { job } = runs.start(ctx, { ...input, args: decoded(input.args) }, !can.outliveTurn);
      const details = { taskId: job.id, runId: job.id };
      parts.started(job.id);
      const result = job.foreground ? await job.attend(signal) : undefined;
      if (!result) {
        const next =
          "You will be notified when it ends, so do not poll. task_stop ends it, and the user can watch in /workflows.";
        return textResult(`Started run ${jobName(job)} in the background. ${next}`, details);
      }
      const text = `Run ${jobName(job)} ${jobStatus(job)}.\n${result.output ?? ""}`.trimEnd();
      return { ...textResult(text, details), isError: result.status !== "completed" };
    },
  };
}

/** Models often send a parameter that has no type as JSON text. */
function decoded(args: unknown): unknown {
  return typeof args === "string" && /^\s*[[{]/.test(args) ? (parseJson(args) ?? args) : args;
}

function savedList({ saved }: Library): string {
  const rows = saved
    .slice(0, LISTED_SAVED)
    .map(({ name, script }) => `- ${name}: ${plainLine(script.meta.description).slice(0, DESCRIPTION_LENGTH)}`);
  return `\n## Saved workflows\n\n${rows.join("\n") || "None."}`;
}
