import type { Child } from "./child.ts";
import type { Json } from "./model/request.ts";
import { until } from "./wait.ts";

const DIALOGS = ["select", "confirm", "input", "editor"];

export type Rpc = ReturnType<typeof connectRpc>;

/** A client for `--mode rpc`. */
export function connectRpc(child: Child) {
  const events: Json[] = [];
  const taken = new Set<Json>();
  let partial = "";
  let lastId = 0;
  child.process.stdout.on("data", (text) => {
    const lines = (partial + text).split("\n");
    partial = lines.pop() ?? "";
    events.push(...lines.map((line) => JSON.parse(line)));
  });
  const write = (message: Json) => void child.process.stdin.write(`${JSON.stringify(message)}\n`);

  /** Waits for the oldest matching event that no earlier call has returned. */
  async function next(match: string | ((event: Json) => boolean), from = 0): Promise<Json> {
    const fits = typeof match === "string" ? (event: Json) => event.type === match : match;
    const context = () => `the RPC event ${match}. stderr: ${child.output.stderr}`;
    return until(() => {
      const event = events.find((each, index) => index >= from && !taken.has(each) && fits(each));
      if (event) taken.add(event);
      else if (child.process.stdout.closed) throw new Error(`onecode exited before ${context()}`);
      return event;
    }, context);
  }

  /** Sends a command and returns its response's data. Throws if it failed. */
  async function send(type: string, fields: object = {}): Promise<Json> {
    const id = String(++lastId);
    write({ id, type, ...fields });
    const response = await next((event) => event.type === "response" && event.id === id);
    if (!response.success) throw new Error(`${type} failed: ${response.error}`);
    return response.data;
  }

  return {
    ...child,
    events,
    next,
    send,
    /** Sends a prompt that starts a turn, and waits until the agent has settled. For a command, use `command`. */
    async prompt(message: string): Promise<void> {
      const from = events.length;
      await send("prompt", { message });
      await next("agent_settled", from);
    },
    command: (message: string) => send("prompt", { message }),
    /** pi compacts only what is older than `compaction.keepRecentTokens`: see `COMPACTABLE`. */
    compact: () => send("compact"),
    /** Waits for the next dialog. `answer` takes `{value}`, `{confirmed}` or `{cancelled: true}`. */
    async dialog(): Promise<Json> {
      const request = await next((event) => event.type === "extension_ui_request" && DIALOGS.includes(event.method));
      return {
        ...request,
        answer: (reply: object) => write({ type: "extension_ui_response", id: request.id, ...reply }),
      };
    },
    /** The texts of `ctx.ui.notify` so far. */
    notifications: (): string[] => events.flatMap((event) => (event.method === "notify" ? [event.message] : [])),
  };
}
