import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { anthropic } from "../../test/support/model/anthropic.ts";
import type { Workspace } from "../../test/support/workspace.ts";
import { onecodeIn, piIn, sampleFiles, usageOf } from "./runner/programs.ts";
import { type Measurement, medianRound, type Scenario } from "./runner/scenario.ts";

const WINDOW = 100;
const BYTES_PER_TOKEN = 4;
/** The last result, the system prompt and the tools come at the end of a request. */
const END_BYTES = 20_000;
const COMPACTION = "context summarization assistant";

interface Session {
  /** The mean time per call, over the first and the last `WINDOW` calls, and over the slowest such stretch. */
  readonly firstMs: number;
  readonly lastMs: number;
  readonly slowestMs: number;
  readonly peakMb: number;
  readonly compactions: number;
}

/**
 * Reads a new file with each call. The scripted model of the tests parses and keeps every request, which here would
 * be most of what is measured, so this one only counts bytes. It reports them as tokens, so a long session compacts.
 */
async function runSession(workspace: Workspace, calls: number): Promise<Session> {
  const times: number[] = [];
  const state = { compactions: 0, failure: "" };
  const server = createServer({ noDelay: true }, async (request, response) => {
    const chunks: Buffer[] = await request.toArray();
    const size = chunks.reduce((sum, { length }) => sum + length, 0);
    const end = Buffer.concat(chunks.slice(-2)).subarray(-END_BYTES).toString();
    const isCompaction = end.includes(COMPACTION);
    if (isCompaction) state.compactions++;
    else times.push(performance.now());
    if (end.includes('"is_error":true')) state.failure ||= end;
    const index = times.length - 1;
    const read = { id: `call_${index}`, name: "read", input: { path: `src/file-${index}.txt` } };
    const reply = isCompaction || index >= calls ? { text: "Finished.", calls: [] } : { calls: [read] };
    const usage = { input: Math.round(size / BYTES_PER_TOKEN), output: 10, cacheRead: 0, cacheWrite: 0 };
    const { content, closing } = anthropic.stream({ kind: "reply", ...reply, usage }, "claude-sonnet-4-6");
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(
      [...content, ...closing].map((each) => `event: ${each.type}\ndata: ${JSON.stringify(each)}\n\n`).join(""),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  workspace.write({ "~/.onecode/agent/models.json": { providers: { anthropic: { baseUrl, apiKey: "test" } } } });
  const { code, stderr } = await workspace.print("Go").finally(() => server.close());
  if (code !== 0 || state.failure || times.length !== calls + 1) {
    throw new Error(`The session made ${times.length - 1} of ${calls} calls. ${stderr}${state.failure}`);
  }
  const stretches = times.slice(WINDOW).map((time, index) => (time - (times[index] ?? 0)) / WINDOW);
  const [firstMs = Number.NaN, lastMs = Number.NaN] = [stretches[0], stretches.at(-1)];
  return { firstMs, lastMs, slowestMs: Math.max(...stretches), peakMb: usageOf(workspace).peakMb, ...state };
}

/** onecode and pi take turns, after a session that fills each one's code cache. Returns what makes a row of a figure. */
async function compare(
  calls: number,
  rounds: number,
): Promise<(what: string, unit: string, figure: keyof Session) => Measurement> {
  const options = { files: sampleFiles(calls), git: true };
  const [ours, pi] = [await onecodeIn(options), await piIn(options)];
  const round = async (length: number): Promise<[Session, Session]> => [
    await runSession(ours, length),
    await runSession(pi, length),
  ];
  const sessions: [Session, Session][] = [];
  try {
    await round(1);
    while (sessions.length < rounds) sessions.push(await round(calls));
  } finally {
    await Promise.all([ours.dispose(), pi.dispose()]);
  }
  return (what, unit, figure) => ({
    label: `${calls.toLocaleString("en")} reads: ${what}`,
    unit,
    ...medianRound(sessions.map(([own, other]) => ({ value: own[figure], baseline: other[figure] }))),
  });
}

export const measure: Scenario = async () => {
  const row = await compare(500, 5);
  return [
    { ...row("per call in the first 100", "ms", "firstMs"), budget: { ratio: 1.1 } },
    { ...row("per call in the last 100", "ms", "lastMs"), budget: { ratio: 0.75 } },
    { ...row("peak memory", "MB", "peakMb"), budget: { value: 400 } },
  ];
};

export async function measureVeryLong(): Promise<Measurement[]> {
  const row = await compare(5000, 1);
  return [
    row("per call in the first 100", "ms", "firstMs"),
    row("per call in the slowest 100", "ms", "slowestMs"),
    row("per call in the last 100", "ms", "lastMs"),
    row("peak memory", "MB", "peakMb"),
    { ...row("requests for a summary", "", "compactions"), budget: { ratio: 1 } },
  ];
}
