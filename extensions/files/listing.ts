import type { AgentToolResult } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import type { SearchDetails } from "#core/file-tools";
import { textResult } from "#core/tool";
import { pageBytes } from "./page.ts";

export interface Listing {
  readonly unit: SearchDetails["unit"];
  readonly offset?: number;
  /** Zero for as many as fit. */
  readonly limit: number;
  readonly none: string;
  readonly warning?: string;
}

/** One page of results, with the offset of the next. */
export function listResults(
  core: Core,
  rows: readonly string[],
  { unit, offset = 0, limit, none, warning }: Listing,
): AgentToolResult<SearchDetails> {
  let room = pageBytes(core);
  const shown = rows.slice(offset, limit ? offset + limit : undefined).filter((row, index) => {
    room -= Buffer.byteLength(row) + 1;
    return room >= 0 || index === 0;
  });
  const next = offset + shown.length;
  const more = next < rows.length;
  const notes = [more && `There are more ${unit}. Use offset=${next} to continue, or narrow the search.`, warning];
  const note = notes.filter(Boolean).join(" ");
  const body = shown.join("\n") || (rows.length > 0 ? `Offset ${offset} is past the last of ${rows.length}.` : none);
  return textResult(note ? `${body}\n\n[${note}]` : body, { version: 1, count: shown.length, unit, more });
}
