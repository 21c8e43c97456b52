/** A stretch of a skill's body. A `command` is to be replaced by its output. */
export interface BodyPart {
  readonly kind: "text" | "command";
  readonly text: string;
}

/** A fence opened with three backticks and `!`, or `` !`command` `` after white space. */
const INLINE_SHELL = /^[ \t]*```![ \t]*\n([\s\S]*?)\n[ \t]*```|(?<=^|\s)!`([^`\n]+)`/gm;

export function cutAtCommands(body: string): BodyPart[] {
  const parts: BodyPart[] = [];
  let end = 0;
  for (const match of body.matchAll(INLINE_SHELL)) {
    parts.push({ kind: "text", text: body.slice(end, match.index) });
    parts.push({ kind: "command", text: (match[1] ?? match[2] ?? "").trim() });
    end = match.index + match[0].length;
  }
  return [...parts, { kind: "text", text: body.slice(end) }];
}

export function inlineCommands(body: string): string[] {
  return cutAtCommands(body).flatMap(({ kind, text }) => (kind === "command" ? text : []));
}
