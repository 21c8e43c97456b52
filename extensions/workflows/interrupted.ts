import { Type } from "typebox";
import type { Core } from "#core/core";
import { automatedNotice } from "#core/job-text";
import { check } from "#core/schema";

const ENTRY = "onecode:workflow";
/** `open` from a run's start until its end, or until the model has been told that it never ended. */
const EntrySchema = Type.Object({ version: Type.Literal(1), id: Type.String(), open: Type.Boolean() });

/** Tells a resumed session of the runs that died with its process. Returns the way to note a run's start. */
export function watchForInterruptions({ pi, family, notices }: Core): (id: string) => void {
  const mark = (id: string, open: boolean): void => pi.appendEntry(ENTRY, { version: 1, id, open });
  let isFirstPrompt = true;

  notices.poll((ctx) => {
    if (!isFirstPrompt) return undefined;
    isFirstPrompt = false;
    const states = new Map<string, boolean>();
    for (const entry of ctx.sessionManager.getEntries()) {
      const stored = entry.type === "custom" && entry.customType === ENTRY ? check(EntrySchema, entry.data) : undefined;
      if (stored?.ok) states.set(stored.value.id, stored.value.open);
    }
    const lost = [...states].flatMap(([id, open]) => (open && !family.jobs.get(id) ? [id] : []));
    for (const id of lost) mark(id, false);
    if (lost.length === 0) return undefined;
    return automatedNotice(`These workflow runs were interrupted: ${lost.join(", ")}. resumeFromRunId continues one.`);
  });

  return (id) => {
    mark(id, true);
    void family.jobs.get(id)?.ended.then(() => family.mainContext() && mark(id, false));
  };
}
