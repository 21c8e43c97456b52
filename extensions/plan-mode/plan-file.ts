import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { readConfigText } from "#core/config/text-file";
import { attempt } from "#core/errors";
import { saveFile } from "#core/whole-file";

/** Empty when there is no plan, or none that can be read. */
export function readPlan(file: string): string {
  // If it cannot be read, the model is told to write one, and learns the cause from that attempt.
  return attempt(() => readConfigText(file))?.trim() ?? "";
}

export async function writePlan(file: string, plan: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  saveFile(file, `${plan.trim()}\n`);
}

/** A fork starts with a copy of its parent's plan. `from` comes out of a session file, so only a plan is copied. */
export async function inheritPlan(from: string | undefined, to: string): Promise<void> {
  if (!from || existsSync(to) || dirname(resolve(from)) !== dirname(to)) return;
  const plan = readPlan(from);
  // Without the copy the model writes the plan again, which is no reason to fail the session's start.
  if (plan) await writePlan(to, plan).catch(() => undefined);
}
