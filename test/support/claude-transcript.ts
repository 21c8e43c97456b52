/** Rows in the form that Claude Code 2.1.358 writes under `~/.claude/projects/`. Every text is our own. */
type Row = Record<string, unknown>;

export const user = (content: unknown, more?: Row): Row => ({
  type: "user",
  message: { role: "user", content },
  ...more,
});

/** One block of the reply to the request `requestRef`. */
export const block = (requestRef: string, content: Row | string, more?: Row): Row => ({
  type: "assistant",
  requestRef,
  message: {
    id: "msg_1",
    role: "assistant",
    model: "claude-sonnet-4-6",
    content: [typeof content === "string" ? { type: "text", text: content } : content],
  },
  ...more,
});

export const use = (id: string, name: string, input: Row): Row => ({ type: "tool_use", id, name, input });

export const result = (id: string, content: unknown, more?: Row): Row =>
  user([{ type: "tool_result", tool_use_id: id, content }], more);

/** Makes each row the child of the one before it, unless it names its own `uuid` or `parentUuid`. */
export function chain(...rows: Row[]): Row[] {
  const named = rows.map((row, index) => ({ uuid: `row-${index}`, isSidechain: false, ...row }));
  return named.map((row, index) => ({ parentUuid: named[index - 1]?.uuid ?? null, ...row }));
}

export const jsonLines = (rows: Row[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
