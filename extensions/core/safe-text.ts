// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are this module's subject

/** A terminated OSC, DCS, SOS, PM or APC string, a CSI sequence, or a short escape. */
const ESCAPE_SEQUENCE =
  /(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90\x98\x9c-\x9f]*(?:\x07|\x1b\\|\x9c)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]/g;
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;
const BIDI_CONTROL = /[\u202a-\u202e\u2066-\u2069]/g;
const INVISIBLE = /[\u00ad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

/** Outside text for reading: without escape sequences, control characters or reordering marks. Keeps `\n` and `\t`. */
export function plainText(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, "").replace(/\r\n?/g, "\n").replace(CONTROL, "").replace(BIDI_CONTROL, "");
}

/** `plainText` on one line. */
export function plainLine(text: string): string {
  return plainText(text).replace(/\s+/g, " ").trim();
}

/** Outside text for approving: nothing is dropped, and what a terminal would obey or hide is spelled out. */
export function revealedText(text: string): string {
  const hex = (character: string): string => (character.codePointAt(0) ?? 0).toString(16);
  return text
    .replace(CONTROL, (character) => `\\x${hex(character).padStart(2, "0")}`)
    .replace(INVISIBLE, (character) => `<U+${hex(character).toUpperCase().padStart(4, "0")}>`);
}

/** `revealedText` on one line. */
export function revealedLine(text: string): string {
  return revealedText(text).replaceAll("\n", "\\n");
}

/** At most `length` code units, the last an ellipsis if any were cut. Never ends in half a character. */
export function ellipsized(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, Math.max(0, length - 1)).replace(/[\ud800-\udbff]$/, "")}…` : text;
}
