import type { ExtensionUIContext, Theme } from "@earendil-works/pi-coding-agent";
import { getKeybindings, matchesKey } from "@earendil-works/pi-tui";
import { keyLabel } from "#ui/key-hints";
import { wrap } from "#ui/layout";
import { showPanel } from "#ui/panel";
import type { Effort } from "./levels.ts";

const MEANINGS: Readonly<Record<Effort, string>> = {
  off: "No thinking: the quickest and cheapest.",
  minimal: "A moment's thought.",
  low: "For small, clear tasks.",
  medium: "For everyday work.",
  high: "For hard problems.",
  xhigh: "Longer thinking, at more cost.",
  max: "All the thinking that the model has.",
  ultracode: "Long thinking, and workflows of many agents. It can cost many times more.",
};
const GAP = 2;

export function pickEffort(
  ui: ExtensionUIContext,
  efforts: readonly Effort[],
  initial: Effort,
): Promise<Effort | undefined> {
  let index = Math.max(0, efforts.indexOf(initial));
  const chosen = (): Effort => efforts[index] ?? initial;
  return showPanel<Effort>(ui, ({ theme, done }) => ({
    title: () => "Effort, for this run",
    hints: () => [
      ["←→", "change"],
      [keyLabel("tui.select.confirm"), "set"],
    ],
    render: (width) => [
      ...scale(theme, efforts, index, width),
      ...wrap(`${theme.bold(chosen())} ${theme.fg("muted", MEANINGS[chosen()])}`, width),
    ],
    handleInput(data) {
      if (matchesKey(data, "left")) index = Math.max(0, index - 1);
      else if (matchesKey(data, "right")) index = Math.min(efforts.length - 1, index + 1);
      else if (getKeybindings().matches(data, "tui.select.confirm")) done(chosen());
      else return false;
      return true;
    },
  }));
}

/** The track, with each stop's name under it where there is room. */
function scale(theme: Theme, efforts: readonly Effort[], index: number, width: number): string[] {
  const isLabelled = efforts.join(" ".repeat(GAP)).length <= width;
  const track = efforts.map((effort, at) => {
    const length = at === efforts.length - 1 ? 0 : isLabelled ? effort.length + GAP - 1 : GAP + 1;
    const stop = theme.fg(at <= index ? "accent" : "dim", at === index ? "●" : "○");
    return stop + (at < index ? theme.fg("accent", "━".repeat(length)) : theme.fg("dim", "─".repeat(length)));
  });
  const names = efforts.map((effort, at) => theme.fg(at === index ? "accent" : "dim", effort));
  return isLabelled ? [track.join(""), names.join(" ".repeat(GAP))] : [track.join("")];
}
