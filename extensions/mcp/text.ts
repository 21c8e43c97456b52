import { ellipsized, plainText } from "#core/safe-text";

/** A server's own words, made plain and cut to a budget. Anything but a string says nothing. */
export function clip(text: unknown, length: number): string {
  return typeof text === "string" ? ellipsized(plainText(text).trim(), length) : "";
}
