import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { anthropic } from "../../test/support/model/anthropic.ts";
import type { Terminal } from "../../test/support/terminal.ts";
import type { Workspace } from "../../test/support/workspace.ts";
import { piDir } from "../bundle/packages.mjs";
import { onecodeIn, piIn, usageSoFar } from "./runner/programs.ts";
import { type Measurement, medianRound, type Pair, type Scenario } from "./runner/scenario.ts";

const DELTA_MS = 1000 / 30;
const DELTA_CHARS = 25;
/** The end of a reply comes at a model's pace: first to warm the program up, then to be measured. The rest comes at once. */
const WARM_UP_DELTAS = 90;
const MEASURED_DELTAS = 120;
const LONG_SESSION_TURNS = 300;
const ROUNDS = 3;

/** Real source code. */
const CODE = readFileSync(join(piDir, "dist/modes/interactive/interactive-mode.js"), "utf8").replaceAll("```", "");
const block = (kb: number): string => `Here it is.\n\n\`\`\`js\n${CODE.slice(0, kb * 1000)}`;

interface Reply {
  readonly text: string;
  /** `text` is then the JSON of this tool's input. */
  readonly tool?: string;
  readonly earlierTurns?: number;
}

/** A program in a terminal. */
export interface Viewer {
  readonly workspace: Workspace;
  /** Starts it on the model at `baseUrl`, and sends a prompt. */
  prompt(baseUrl: string, reply: Reply): Promise<Terminal>;
  usage(terminal: Terminal): Promise<{ cpuMs: number; ageMs: number }>;
}

export const SCREEN = { columns: 120, rows: 40 };

async function likePi(programIn: typeof piIn): Promise<Viewer> {
  const workspace = await programIn();
  return {
    workspace,
    async prompt(baseUrl, { earlierTurns }) {
      workspace.write({ "~/.onecode/agent/models.json": { providers: { anthropic: { baseUrl, apiKey: "test" } } } });
      const args = earlierTurns ? ["--session", saveTurns(workspace, earlierTurns)] : [];
      const terminal = await workspace.terminal({ args, ...SCREEN });
      terminal.submit("Go");
      return terminal;
    },
    usage: ({ pid }) => usageSoFar(workspace, pid),
  };
}

function saveTurns(workspace: Workspace, turns: number): string {
  const timestamp = new Date().toISOString();
  const usage = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0, totalTokens: 2, cost: { total: 0 } };
  const from = { api: "anthropic-messages", provider: "anthropic", model: "claude-sonnet-4-6", usage, timestamp: 1 };
  const entries = Array.from({ length: turns }, (_, turn) => {
    const text = `Step **${turn}**:\n\n\`\`\`js\n${CODE.slice(turn * 600, (turn + 1) * 600)}\n\`\`\``;
    return [
      { role: "user", content: `Take step ${turn}.`, timestamp: 1 },
      { role: "assistant", content: [{ type: "text", text }], stopReason: "stop", ...from },
    ];
  })
    .flat()
    .map((message, at) => ({ type: "message", message, id: `e${at}`, parentId: at ? `e${at - 1}` : null, timestamp }));
  const header = { type: "session", version: 3, id: "long", timestamp, cwd: workspace.project };
  workspace.write({ "~/long.jsonl": [header, ...entries].map((line) => `${JSON.stringify(line)}\n`).join("") });
  return workspace.path("~/long.jsonl");
}

/** Opens a reply, and returns what sends the next piece of it. */
function begin(response: ServerResponse, tool: string | undefined): (piece: string) => void {
  const send = (event: { type: string }): void =>
    void response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  const usage = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 };
  const reply = tool ? { calls: [{ id: "call_1", name: tool, input: {} }] } : { text: "-", calls: [] };
  const [start, opening, sample] = anthropic.stream({ kind: "reply", ...reply, usage }, "claude-sonnet-4-6").content;
  response.writeHead(200, { "content-type": "text/event-stream" });
  send(start);
  send(opening);
  return (piece) => send({ ...sample, delta: { ...sample.delta, [tool ? "partial_json" : "text"]: piece } });
}

/** The response to the first request that offers tools. Any other is a side request, for a title or the like. */
function mainRequest(server: Server): Promise<ServerResponse> {
  return new Promise((resolve) => {
    server.on("request", async (request, response) => {
      if (Buffer.concat(await request.toArray()).includes('"input_schema"')) resolve(response);
      else response.writeHead(404).end();
    });
  });
}

/** The share of a core, in percent, that a program takes while the end of this reply streams into its terminal. */
async function loadOf({ workspace, prompt, usage }: Viewer, reply: Reply): Promise<number> {
  const { text, tool } = reply;
  const server = createServer({ noDelay: true });
  try {
    await once(server.listen(0, "127.0.0.1"), "listening");
    const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const [response, terminal] = await Promise.all([mainRequest(server), prompt(baseUrl, reply)]);
    const send = begin(response, tool);
    let sent = text.length - (WARM_UP_DELTAS + MEASURED_DELTAS) * DELTA_CHARS;
    const stream = async (deltas: number): ReturnType<typeof usage> => {
      const started = performance.now();
      for (let delta = 1; delta <= deltas; delta++, sent += DELTA_CHARS) {
        send(text.slice(sent, sent + DELTA_CHARS));
        await sleep(Math.max(0, started + delta * DELTA_MS - performance.now()));
      }
      return usage(terminal);
    };
    send(text.slice(0, sent));
    await stream(1);
    const before = await stream(WARM_UP_DELTAS - 1);
    const after = await stream(MEASURED_DELTAS);
    // A program that has stopped drawing would flatter the figure.
    if (!tool) {
      send("\nTheLastWord\n");
      await terminal.waitFor("TheLastWord");
    }
    return (100 * (after.cpuMs - before.cpuMs)) / (after.ageMs - before.ageMs);
  } finally {
    await workspace.dispose();
    server.close().closeAllConnections();
  }
}

/** onecode's load for each kind of reply, against what another program takes for the 20 KB block. */
export async function streamingAgainst(
  name: string,
  other: () => Promise<Viewer>,
  ratio: number,
): Promise<Measurement[]> {
  const write = (kb: number): string =>
    JSON.stringify({ path: "a.js", content: CODE.slice(0, kb * 1000) }).slice(0, -2);
  const replies: Record<string, Reply> = {
    "a 20 KB code block": { text: block(20) },
    "a 200 KB code block": { text: block(200) },
    [`a 20 KB block after ${LONG_SESSION_TURNS} turns`]: { text: block(20), earlierTurns: LONG_SESSION_TURNS },
    "a 200 KB file for `write`": { text: write(200), tool: "write" },
  };
  const loads = new Map(Object.keys(replies).map((what): [string, Pair[]] => [what, []]));
  for (let round = 0; round < ROUNDS; round++) {
    const baseline = await loadOf(await other(), { text: block(20) });
    for (const [what, reply] of Object.entries(replies)) {
      loads.get(what)?.push({ value: await loadOf(await likePi(onecodeIn), reply), baseline });
    }
  }
  return [...loads].map(([what, rounds]) => ({
    label: `CPU for ${what}, against ${name} at 20 KB`,
    unit: "%",
    ...medianRound(rounds),
    budget: { ratio },
  }));
}

/** The target is 1.5 times Claude Code, which `--peers` checks. Claude Code takes about a tenth of what pi takes. */
export const measure: Scenario = async () => streamingAgainst("pi", () => likePi(piIn), 0.15);
