import { fixtureServer } from "../../test/support/mcp.ts";
import { call } from "../../test/support/model/steps.ts";
import { compareWithEmpty, firstRequestMs } from "./runner/compare.ts";
import type { Scenario } from "./runner/scenario.ts";

/** The fixture has eight tools of its own. */
const servers = Array.from({ length: 10 }, (_, n) => [`server-${n}`, fixtureServer("tools=92", `topic=things-${n}`)]);

export const measure: Scenario = async () => {
  const print = await compareWithEmpty({
    rounds: 3,
    // A search by keyword waits until every server has connected.
    steps: [call("tool_search", { query: "archive things" })],
    workspace: { files: { "~/.claude.json": { mcpServers: Object.fromEntries(servers) } } },
  });
  const label = "10 servers of 100 tools, against none";
  return [
    { label: `${label}: to the first request`, unit: "ms", ...print(firstRequestMs) },
    { label: `${label}: CPU time with one search`, unit: "ms", ...print((run) => run.cpuMs) },
    { label: `${label}: peak memory`, unit: "MB", ...print((run) => run.peakMb), budget: { value: 150 } },
  ];
};
