import type { Theme } from "@earendil-works/pi-coding-agent";
import { visibleWidth } from "@earendil-works/pi-tui";
import { plainText } from "#core/safe-text";
import { wrap } from "#ui/layout";

const NUMBERED = /^([-+ ])( *\d+) (.*)$/s;
const LOOKS = {
  "+": { color: "toolDiffAdded", tint: "toolSuccessBg" },
  "-": { color: "toolDiffRemoved", tint: "toolErrorBg" },
} as const;

/** One line of `ChangeDetails.diff` as rows of `12 + text`. A new file is a listing, without signs or tints. */
export function diffRows(line: string, theme: Theme, width: number, isNewFile: boolean): string[] {
  const [, sign, number = "", text = ""] = NUMBERED.exec(line) ?? [];
  if (!sign) return [theme.fg("dim", line.replace("...", "⋮").slice(2))];
  const gutter = isNewFile ? `${number} ` : `${number} ${sign} `;
  const look = !isNewFile && (sign === "+" || sign === "-") ? LOOKS[sign] : undefined;
  return wrap(plainText(text), width - gutter.length).map((row, index) => {
    const margin = index === 0 ? gutter : " ".repeat(gutter.length);
    if (!look) return theme.fg("dim", margin) + theme.fg("toolOutput", row);
    const fill = " ".repeat(Math.max(0, width - gutter.length - visibleWidth(row)));
    return theme.bg(look.tint, theme.fg(look.color, margin) + theme.fg("text", row) + fill);
  });
}
