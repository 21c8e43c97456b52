export interface Excerpt {
  readonly text: string;
  /** Says which part this is and how to get the next. Empty for the whole text. */
  readonly note: string;
}

/** The text from `offset` on, at most `maxBytes` of it, ending at a line's end where one is near. */
export function excerpt(text: string, offset: number, maxBytes: number): Excerpt {
  if (offset > 0 && offset >= text.length) {
    throw new Error(`offset ${offset} is past the end: the page has ${text.length} characters.`);
  }
  let end = offset + new TextEncoder().encodeInto(text.slice(offset), new Uint8Array(maxBytes)).read;
  if (end < text.length) {
    const lineEnd = text.lastIndexOf("\n", end - 1) + 1;
    if (lineEnd > offset + (end - offset) * 0.9) end = lineEnd;
  }
  const range = `Characters ${offset} to ${end} of ${text.length}`;
  const next = end < text.length ? `Call again with offset ${end} for more.` : "That is the end.";
  return { text: text.slice(offset, end), note: end - offset === text.length ? "" : `[${range}. ${next}]` };
}
