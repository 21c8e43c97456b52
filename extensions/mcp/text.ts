import { ellipsized, plainText } from "#core/safe-text";

/** A server's own words, made plain and cut to a budget. Anything but a string says nothing. */
export function clip(text: unknown, length: number): string {
  const plain = typeof text === "string" ? plainText(text).trim() : "";
  return ellipsized(plain, length);
}
