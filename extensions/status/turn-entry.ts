import type { EntryRenderer } from "@earendil-works/pi-coding-agent";
import { formatDuration } from "#core/job-text";
import { isObject } from "#core/json";
import { cached } from "#ui/cached";

/** The `customType` of the entry that ends a turn in the terminal. The model never sees it. */
export const TURN_ENTRY = "onecode:turn";

export interface Turn {
  readonly version: 1;
  /** Without the time spent waiting for the user. */
  readonly ms: number;
  /** The part of it spent waiting for the model. */
  readonly modelMs: number;
  readonly finished: boolean;
}

export function turnOf(data: unknown): Turn | undefined {
  if (!isObject(data) || data.version !== 1 || typeof data.ms !== "number") return undefined;
  return { version: 1, ms: data.ms, modelMs: Number(data.modelMs) || 0, finished: data.finished === true };
}

export const renderTurn: EntryRenderer = ({ data }, _options, theme) => {
  const turn = turnOf(data);
  if (!turn) return undefined;
  const text = `${turn.finished ? "Worked for" : "Stopped after"} ${formatDuration(Math.max(1000, turn.ms))}`;
  return cached(() => [` ${theme.fg("dim", text)}`]);
};
