import type { Job } from "#core/job";

export interface TreeRow {
  readonly job: Job;
  /** The lines that tie it to its parent, such as `│ └ `. */
  readonly branch: string;
}

/** A command that a tool call is waiting for has its own row in the transcript. */
export function isListed({ kind, foreground }: Job): boolean {
  return !(foreground && kind === "shell");
}

/** Each job below its parent, in the order in which they started. A job whose parent is not given is a root. */
export function jobTree(all: readonly Job[]): TreeRow[] {
  const jobs = all.filter(isListed);
  const ids = new Set<string | undefined>(jobs.map(({ id }) => id));
  const byParent = Map.groupBy(jobs, ({ parent }) => (ids.has(parent) ? parent : undefined));
  const below = (parent: Job, indent: string): TreeRow[] =>
    (byParent.get(parent.id) ?? []).flatMap((job, index, siblings) => {
      const isLast = index === siblings.length - 1;
      return [{ job, branch: indent + (isLast ? "└ " : "├ ") }, ...below(job, indent + (isLast ? "  " : "│ "))];
    });
  return (byParent.get(undefined) ?? []).flatMap((job) => [{ job, branch: "" }, ...below(job, "")]);
}

export function descendants(all: readonly Job[], id: string): Job[] {
  return all.flatMap((job) => (job.parent === id ? [job, ...descendants(all, job.id)] : []));
}
