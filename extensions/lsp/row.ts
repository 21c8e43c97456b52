import type { EntryRenderer } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { plainLine } from "#core/safe-text";
import { check } from "#core/schema";
import { cached } from "#ui/cached";
import { counted } from "#ui/format";
import { keyLabel } from "#ui/key-hints";
import { wrap } from "#ui/layout";

/** The session entry that shows the user what the model was told. pi draws a result before anything is attached to it. */
export const DIAGNOSTICS_ENTRY = "onecode:diagnostics";
const Shown = Type.Object({ version: Type.Literal(1), count: Type.Integer(), list: Type.String() });
const FOLDED_LINES = 3;

export const renderDiagnostics: EntryRenderer = ({ data }, { expanded }, theme) => {
  const shown = check(Shown, data);
  if (!shown.ok) return undefined;
  const { count, list } = shown.value;
  const lines = list.split("\n", expanded ? undefined : FOLDED_LINES).map(plainLine);
  const more = `… +${count - lines.length} (${keyLabel("app.tools.expand")} to expand)`;
  return cached((width) => [
    theme.fg("warning", ` ◇ ${counted(count, "new diagnostic")}`),
    ...lines.flatMap((line) => wrap(line, width - 4)).map((row) => theme.fg("toolOutput", `   ${row}`)),
    ...(!expanded && count > lines.length ? [theme.fg("dim", `   ${more}`)] : []),
  ]);
};
