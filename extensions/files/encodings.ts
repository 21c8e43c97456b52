import { isUtf8 } from "node:buffer";

/** A byte that has no character decodes to a lone surrogate, which no real text holds. */
export interface Encoding {
  readonly name: string;
  decode(bytes: Buffer): string;
  /** How many bytes a part of the decoded text came from. */
  byteLength(decoded: string): number;
  /** Undefined when the encoding lacks one of the characters. */
  encode(text: string): Buffer | undefined;
}

const SNIFF_BYTES = 8192;
const UNDECODED = "\udc80";
/** One well-formed UTF-8 sequence of several bytes, or else one byte above ASCII, in bytes read as Latin-1. */
const HIGH_BYTES =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;
/** Bytes 0x80 to 0x9f. Node 22's own decoder takes them for Latin-1. */
const WINDOWS_EXTRAS = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

const count = (text: string, pattern: RegExp): number => text.length - text.replace(pattern, "").length;

export const UTF8: Encoding = {
  name: "UTF-8",
  decode: (bytes) => bytes.toString(),
  byteLength: (decoded) => Buffer.byteLength(decoded),
  encode: (text) => Buffer.from(text),
};

const DAMAGED_UTF8: Encoding = {
  name: "UTF-8 with invalid bytes",
  decode: (bytes) =>
    bytes
      .toString("latin1")
      .replace(HIGH_BYTES, (found) => (found.length > 1 ? Buffer.from(found, "latin1").toString() : UNDECODED)),
  byteLength: (decoded) => Buffer.byteLength(decoded) - 2 * count(decoded, /\udc80/gu),
  // The model sees an invalid byte as U+FFFD, and writing that back would lose the byte.
  encode: (text) => (text.includes("\ufffd") ? undefined : Buffer.from(text)),
};

function utf16(order: "LE" | "BE"): Encoding {
  const ordered = (bytes: Buffer): Buffer => (order === "LE" ? bytes : Buffer.from(bytes).swap16());
  return {
    name: `UTF-16${order}`,
    decode: (bytes) => ordered(bytes.subarray(0, bytes.length & ~1)).toString("utf16le"),
    byteLength: (decoded) => decoded.length * 2,
    encode: (text) => ordered(Buffer.from(text, "utf16le")),
  };
}

const WINDOWS_1252: Encoding = {
  name: "Latin-1 (Windows-1252)",
  decode: (bytes) =>
    bytes.toString("latin1").replace(/[\x80-\x9f]/g, (byte) => WINDOWS_EXTRAS.charAt(byte.charCodeAt(0) - 0x80)),
  byteLength: (decoded) => decoded.length,
  encode(text) {
    const narrow = text.replace(/[\u0100-\uffff]/g, (char) =>
      WINDOWS_EXTRAS.includes(char) ? String.fromCharCode(0x80 + WINDOWS_EXTRAS.indexOf(char)) : char,
    );
    return /[\u0100-\uffff]/.test(narrow) ? undefined : Buffer.from(narrow, "latin1");
  },
};

const SHIFT_JIS: Encoding = {
  name: "Shift-JIS",
  decode: (bytes) => new TextDecoder("shift_jis", { fatal: true }).decode(bytes),
  byteLength: (decoded) => decoded.length + count(decoded, /[\x81-\uff60\uffa0-\uffff]/g),
  encode(text) {
    if (!/[\x80-\uffff]/.test(text)) return Buffer.from(text);
    const codes = shiftJisCodes();
    const bytes = [...text].map((char) => (char < "\x80" ? [char.charCodeAt(0)] : codes.get(char)));
    return bytes.every((code) => code !== undefined) ? Buffer.from(bytes.flat()) : undefined;
  },
};

/** Node has no encoder, so this inverts its decoder. Of two codes for one character the lower wins. */
function shiftJisCodes(): Map<string, number[]> {
  const decoder = new TextDecoder("shift_jis");
  const codes = new Map<string, number[]>();
  for (let code = 0xfcfc; code >= 0xa1; code = code === 0x8140 ? 0xdf : code - 1) {
    const bytes = code > 0xff ? [code >> 8, code & 0xff] : [code];
    const char = decoder.decode(Uint8Array.from(bytes));
    if (char.length === 1 && char !== "\ufffd") codes.set(char, bytes);
  }
  return codes;
}

const UNKNOWN: Encoding = {
  name: "an unknown encoding, of which only ASCII can be shown and written",
  decode: (bytes) => bytes.toString("latin1").replace(/[\x80-\xff]/g, UNDECODED),
  byteLength: (decoded) => decoded.length,
  encode: (text) => (/[\x80-\uffff]/.test(text) ? undefined : Buffer.from(text)),
};

/** A character of GBK, Big5 or their relatives. Its second byte may be that of an ASCII character. */
const BYTE_PAIR = /[\x81-\xfe][0-9@-~\x80-\xfe]/g;

/** Which of them it is cannot be told, but where its characters end can, and so no edit matches half of one. */
const DOUBLE_BYTE: Encoding = {
  ...UNKNOWN,
  name: "a double-byte encoding such as GBK or Big5, of which only ASCII can be shown and written",
  decode: (bytes) => bytes.toString("latin1").replace(BYTE_PAIR, UNDECODED),
  byteLength: (decoded) => decoded.length + count(decoded, /\udc80/gu),
};

/** The encoding of a file and the length of its BOM. Undefined for a binary file. */
export function detectEncoding(bytes: Buffer): { encoding: Encoding; bom: number } | undefined {
  const head = bytes.toString("latin1", 0, SNIFF_BYTES);
  const wide = wideOrder(head);
  if (wide) {
    const encoding = utf16(wide);
    const start = encoding.decode(bytes.subarray(0, SNIFF_BYTES));
    return start.includes("\0") ? undefined : { encoding, bom: start.startsWith("\ufeff") ? 2 : 0 };
  }
  if (head.includes("\0")) return undefined;
  const bom = head.startsWith("\xef\xbb\xbf") ? 3 : 0;
  if (isUtf8(bytes)) return { encoding: UTF8, bom };
  // biome-ignore lint/suspicious/noControlCharactersInRegex: text has next to none of these
  if (head.startsWith("%PDF-") || count(head, /[\x01-\x06\x0e-\x19]/g) > head.length / 20) return undefined;
  return { encoding: bom ? DAMAGED_UTF8 : guessEncoding(bytes), bom };
}

function wideOrder(head: string): "LE" | "BE" | undefined {
  if (head.startsWith("\xff\xfe")) return "LE";
  if (head.startsWith("\xfe\xff")) return "BE";
  if (head.length < 4 || !head.includes("\0")) return undefined;
  // Without a BOM, UTF-16 shows as ASCII characters that alternate with zeros.
  const pairs = head.match(/../gs) ?? [];
  const isMostly = (pair: RegExp): boolean => pairs.filter((found) => pair.test(found)).length > pairs.length * 0.7;
  if (isMostly(/[\s -~]\0/)) return "LE";
  return isMostly(/\0[\s -~]/) ? "BE" : undefined;
}

/** A wrong guess shows wrong characters, but changes no byte: edits splice the original. */
function guessEncoding(bytes: Buffer): Encoding {
  const raw = bytes.toString("latin1");
  let [valid, invalid] = [0, 0];
  for (const [found] of raw.matchAll(HIGH_BYTES)) {
    if (found.length > 1) valid++;
    else invalid++;
  }
  if (valid >= invalid) return DAMAGED_UTF8;
  if (/[\x81-\x9f].[\x81-\x9f]/.test(raw) && isJapanese(bytes)) return SHIFT_JIS;
  if (isDoubleByte(raw)) return DOUBLE_BYTE;
  // Western text has its accents one or two at a time; other scripts come in runs.
  return count(raw, /[\x80-\xff]{3,}/g) * 2 < count(raw, /[\x80-\xff]/g) ? WINDOWS_1252 : UNKNOWN;
}

/** Every byte above ASCII is part of a pair, and they come closer together than the accents of a Western word do. */
function isDoubleByte(raw: string): boolean {
  return /[\x80-\xff]{3}|(?:[\x80-\xff][@-~]){3}/.test(raw) && !/[\x80-\xff]/.test(raw.replace(BYTE_PAIR, ""));
}

function isJapanese(bytes: Buffer): boolean {
  try {
    const text = SHIFT_JIS.decode(bytes);
    return /[\u3041-\u30ff\u4e00-\u9fff]{2}/.test(text) && SHIFT_JIS.byteLength(text) === bytes.length;
  } catch {
    return false; // Not Shift-JIS, or a Node built without it.
  }
}
