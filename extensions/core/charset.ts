/** Turns bytes into text, and back. UTF-8 and UTF-16 are Node's work; chardet and iconv-lite are loaded for the rest. */
import { isUtf8 } from "node:buffer";
import chardet from "chardet";
import iconv from "iconv-lite";

export interface Encoding {
  readonly name: string;
  /** A byte that has no character becomes U+FFFD, or a lone surrogate where real text may hold U+FFFD. */
  decode(bytes: Buffer): string;
  /** How many bytes a part of the decoded text came from. */
  byteLength(decoded: string): number;
  /** Undefined when the encoding lacks one of the characters. */
  encode(text: string): Buffer | undefined;
}

const SNIFF_BYTES = 8192;
const MAX_SAMPLE_WORDS = 4096;
const MIN_SAMPLE_BYTES = 400;
/** One well-formed UTF-8 sequence of several bytes, or else one byte above ASCII, in bytes read as Latin-1. */
const HIGH_BYTES =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;
const WESTERN = "windows-1252";
/** chardet's names for what else is supported, and ours. It cannot tell the Latin alphabets apart by a few words. */
const GUESSES: Readonly<Record<string, string>> = {
  Shift_JIS: "Shift-JIS",
  GB18030: "GB18030",
  Big5: "Big5",
  "EUC-KR": "EUC-KR",
  "EUC-JP": "EUC-JP",
  "windows-1251": "Windows-1251",
  "KOI8-R": "KOI8-R",
  "ISO-8859-5": "ISO-8859-5",
};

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
      .replace(HIGH_BYTES, (found) => (found.length > 1 ? Buffer.from(found, "latin1").toString() : "\udc80")),
  byteLength: (decoded) => Buffer.byteLength(decoded.replace(/\udc80/gu, "?")),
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

function legacy(label: string, name = label): Encoding {
  return {
    name,
    decode: (bytes) => iconv.decode(bytes, label),
    byteLength: (decoded) => iconv.encode(decoded.replaceAll("\ufffd", "?"), label).length,
    encode(text) {
      const bytes = iconv.encode(text, label);
      return !text.includes("\ufffd") && iconv.decode(bytes, label) === text ? bytes : undefined;
    },
  };
}

/** The encoding of some bytes and the length of their BOM. Undefined if they are not text. */
export function detectEncoding(bytes: Buffer): { encoding: Encoding; bom: number } | undefined {
  const head = bytes.toString("latin1", 0, SNIFF_BYTES);
  if (head.includes("\0") || /^(?:\xff\xfe|\xfe\xff)/.test(head)) return asUtf16(bytes.subarray(0, SNIFF_BYTES));
  const bom = head.startsWith("\xef\xbb\xbf") ? 3 : 0;
  if (isUtf8(bytes)) return { encoding: UTF8, bom };
  // biome-ignore lint/suspicious/noControlCharactersInRegex: text has next to none of these
  if (head.startsWith("%PDF-") || (head.match(/[\x01-\x06\x0e-\x19]/g)?.length ?? 0) > head.length / 20)
    return undefined;
  return { encoding: bom ? DAMAGED_UTF8 : guess(bytes), bom };
}

/** The text without its BOM. Bytes that are not text are taken for UTF-8. */
export function decodeText(bytes: Buffer): string {
  const { encoding, bom } = detectEncoding(bytes) ?? { encoding: UTF8, bom: 0 };
  return encoding.decode(bytes.subarray(bom)).toWellFormed();
}

/** chardet knows UTF-16 only by its BOM. Without one it shows as ASCII characters, read in the right order. */
function asUtf16(head: Buffer): ReturnType<typeof detectEncoding> {
  for (const encoding of [utf16("LE"), utf16("BE")]) {
    const text = encoding.decode(head);
    if (text.includes("\0")) return undefined;
    if (text.startsWith("\ufeff")) return { encoding, bom: 2 };
    const share = text.replace(/[^\t\n\r -~]/g, "").length / text.length;
    if (text.length > 1 && !text.startsWith("\ufffe") && share > (/^[\t\n\r -~]/.test(text) ? 0.4 : 0.7))
      return { encoding, bom: 0 };
  }
  return undefined;
}

/** A wrong guess shows wrong characters, but changes no byte: edits splice the original. */
function guess(bytes: Buffer): Encoding {
  const raw = bytes.toString("latin1");
  const balance = raw.matchAll(HIGH_BYTES).reduce((sum, [found]) => sum + (found.length > 1 ? 1 : -1), 0);
  if (balance >= 0) return DAMAGED_UTF8;
  // chardet weighs all that it is given, and the English of a source file would outweigh its few other words.
  const words = raw
    .matchAll(/(?:[\x80-\xff][0-9@-~]?){2,}/g)
    .take(MAX_SAMPLE_WORDS)
    .map(([word]) => word)
    .toArray();
  // Western text has its accents one or two at a time, which chardet would take for rare characters of another script.
  const foreign = words
    .filter((word) => /[\x80-\xff]{3}|[\x81-\x9f].[\x81-\x9f]|(?:[\x80-\xff].){3}/.test(word))
    .join(" ");
  const high = (text: string): number => text.replace(/[^\x80-\xff]/g, "").length;
  const sample = high(foreign) * 2 > Math.min(high(raw), MAX_SAMPLE_WORDS) ? `${words.join(" ")} ` : "";
  // It is sure of nothing in a short sample, so the sample is repeated.
  const matches = sample
    ? chardet.analyse(Buffer.from(sample.repeat(Math.ceil(MIN_SAMPLE_BYTES / sample.length)), "latin1"))
    : [];
  const candidates = matches.flatMap(({ name }) => (GUESSES[name] ? legacy(name, GUESSES[name]) : []));
  return candidates.find((one) => one.byteLength(one.decode(bytes)) === bytes.length) ?? latin(bytes);
}

/** chardet says ISO-8859-2 for Windows-1250 that lacks the letters in which the two differ most. */
function latin(bytes: Buffer): Encoding {
  const name = chardet.detect(bytes.subarray(0, SNIFF_BYTES));
  return name === "windows-1250" || name === "ISO-8859-2"
    ? legacy("Windows-1250")
    : legacy(WESTERN, "Latin-1 (Windows-1252)");
}
