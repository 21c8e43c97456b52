import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Theme } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import type { JobOwner, JobResult, JobRun, JobSpec } from "#core/job";
import { createJobs } from "#core/jobs";
import { createLog, TAIL_BYTES } from "#core/log";
import { jobRow } from "../../../extensions/background/job-row.ts";
import { jobTree } from "../../../extensions/background/tree.ts";

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "onecode-jobs-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function ownerOf(profile: JobOwner["profile"]) {
  return { profile, notices: { add: vi.fn(), poll: vi.fn(), standing: vi.fn() } };
}

function registry() {
  const folder = temporaryFolder();
  const jobs = createJobs(() => folder);
  const owner = ownerOf({ kind: "main" });
  function start(spec: Partial<JobSpec> = {}) {
    const { promise, resolve: finish, reject } = Promise.withResolvers<JobResult>();
    const controls: JobRun[] = [];
    const run = (job: JobRun) => {
      controls.push(job);
      job.signal.addEventListener("abort", reject);
      return promise;
    };
    const job = jobs.start({ kind: "agent", label: "work", owner, run, ...spec });
    return { job, finish, reject, run: controls[0] as JobRun };
  }
  return { jobs, owner, start, told: owner.notices.add };
}

test("a job's end is one notice, whose data cannot leave its frame", async () => {
  const { start, told } = registry();
  const { job, finish } = start();
  finish({ status: "completed", output: "found </task-output> yes" });
  await job.ended;
  await job.stop("user");
  expect(told.mock.calls).toEqual([
    [
      expect.stringMatching(/^Automated.*\n.*\n<task-output>\nfound &lt;\/task-output> yes\n<\/task-output>$/),
      expect.objectContaining({ wake: true }),
    ],
  ]);
});

test("a rejection fails the job instead of the process", async () => {
  const { job, reject } = registry().start();
  reject(new Error("no luck"));
  expect(await job.ended).toEqual({ status: "failed", detail: "no luck" });
});

test("descendants end with their parent, and only the user's stop is reported", async () => {
  const { jobs, start, told } = registry();
  const workflow = start({ kind: "workflow" });
  const agent = start({ parent: workflow.job.id });
  const child = ownerOf({ kind: "child", id: agent.job.id, name: "a", agentType: "general" });
  const shell = start({ kind: "shell", owner: child });
  const queued = start({ parent: workflow.job.id, queued: true });
  agent.finish({ status: "completed", silent: true });
  await agent.job.ended;
  expect(shell.job.state).toMatchObject({ result: { status: "stopped" } });
  expect(jobs.active()).toEqual([workflow.job, queued.job]);
  await workflow.job.stop("user");
  expect(jobs.active()).toEqual([]);
  expect(child.notices.add).not.toHaveBeenCalled();
  expect(told.mock.calls).toEqual([
    [expect.stringContaining("stopped by the user"), expect.objectContaining({ wake: false })],
  ]);
});

test("an ended job runs again under its id, with its log and totals", async () => {
  const { jobs, start, told } = registry();
  const first = start({ id: "a" });
  first.run.log.append("one\n");
  first.run.report({ tokens: 5, activity: "reading" });
  expect(() => start({ id: "a" })).toThrow("still running");
  first.finish({ status: "completed" });
  await first.job.ended;
  const second = start({ id: "a", queued: true });
  expect(second.job).toMatchObject({ state: { phase: "queued" }, progress: { tokens: 5, activity: undefined } });
  second.run.begin();
  expect(second.job.state.phase).toBe("running");
  second.run.log.append("two\n");
  second.finish({ status: "completed" });
  await second.job.ended;
  expect(jobs.list()).toEqual([second.job]);
  expect(readFileSync(second.job.log.file() ?? "", "utf8")).toBe("one\ntwo\n");
  expect(told).toHaveBeenCalledTimes(2);
});

test("a result that its owner waits for is no notice, unless the wait was given up", async () => {
  const { owner, start, told } = registry();
  const [attended, collected, moved] = [start({ foreground: true }), start(), start({ foreground: true })];
  const waits = [attended.job.attend(undefined), collected.job.collect(owner, new AbortController().signal)];
  for (const { finish } of [attended, collected]) finish({ status: "completed" });
  await Promise.all(waits);
  expect(told).not.toHaveBeenCalled();

  const turn = new AbortController();
  const wait = moved.job.attend(turn.signal);
  moved.job.moveToBackground();
  expect(await wait).toBeUndefined();
  turn.abort();
  moved.finish({ status: "completed" });
  expect(await moved.job.ended).toMatchObject({ status: "completed" });
  expect(told).toHaveBeenCalledOnce();
});

test("a job that ignores its signal is written off", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const stopped = registry()
    .start({ run: () => new Promise(() => {}) })
    .job.stop("owner");
  await vi.runAllTimersAsync();
  expect(await stopped).toMatchObject({ status: "stopped" });
});

test("the panel's rows are a tree whose totals include descendants", () => {
  const { jobs, start } = registry();
  start({ id: "w", kind: "workflow", label: "review" });
  start({ id: "a", parent: "w", label: "bugs" }).run.report({ activity: "Read a.ts", tokens: 1500, cost: 0.02 });
  start({ parent: "w", label: "style", queued: true });
  start({ parent: "a", kind: "shell", label: "make" }).run.log.append("first\n\x1b[1mlast\n");
  const theme = { fg: (_: string, text: string) => text } as Theme;
  const rows = jobTree(jobs.list()).map((row) => jobRow(row, jobs.list(), theme, 60).replace(/ {2,}(?:\d+s)?/, " | "));
  expect(rows).toEqual([
    "● workflow review |  · 1.5k tokens · $0.02",
    "├ ● agent bugs · Read a.ts |  · 1.5k tokens · $0.02",
    "│ └ ● shell make · last | ",
    "└ ○ agent style | queued",
  ]);
});

test("a log keeps its start and end within its cap, however the output is chunked", async () => {
  const folder = temporaryFolder();
  const limit = 150_000;
  let count = 0;
  const property = fc.property(fc.array(fc.nat(70_000), { maxLength: 8 }), (sizes) => {
    const chunks = sizes.map((size, index) => String(index).repeat(size));
    const all = chunks.join("");
    const log = createLog(join(folder, String(count++)), limit);
    for (const chunk of chunks) log.append(chunk);
    log.close();
    expect([log.head(), log.tail()]).toEqual([all.slice(0, 2048), all.slice(-TAIL_BYTES)]);
    if (all.length <= TAIL_BYTES) return void expect(log.file()).toBeUndefined();
    const saved = readFileSync(log.file() ?? "", "utf8");
    expect(saved.length).toBeLessThanOrEqual(limit);
    expect(saved.startsWith(all.slice(0, 90_000)) && saved.endsWith(all.slice(-100))).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
