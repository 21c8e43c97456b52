import { ellipsized, plainLine } from "#core/safe-text";
import type { Definition } from "./definition.ts";

/** The longest that a description may be at each attempt to fit the budget. */
const DESCRIPTION_LENGTHS = [600, 300, 160, 80, 40, 0];

export function shorten(text: string, length: number): string {
  const line = plainLine(text.slice(0, 4 * length + 100));
  return ellipsized(line, length);
}

/** A line for each type, in at most `budget` bytes. Descriptions give way first, and then the last names. */
export function listTypes(definitions: readonly Definition[], budget: number): string {
  const linesAt = (length: number): string[] =>
    definitions.map(({ name, description }) => `- ${name}${length > 0 ? `: ${shorten(description, length)}` : ""}`);
  for (const length of DESCRIPTION_LENGTHS) {
    const text = linesAt(length).join("\n");
    if (Buffer.byteLength(text) <= budget) return text;
  }
  let room = budget - 40;
  const kept = linesAt(0).filter((line) => {
    room -= Buffer.byteLength(line) + 1;
    return room >= 0;
  });
  return `${kept.join("\n")}\n(${definitions.length - kept.length} more: see list_agents)`;
}
