import type { AutocompleteItem } from "@earendil-works/pi-tui";

/**
 * A command's argument completions: the choices that start with what is typed, or else those that contain it. A whole
 * choice gets none, because an open menu would take the Enter that is meant to run the command.
 */
export function complete(choices: readonly string[], typed: string): AutocompleteItem[] {
  if (choices.includes(typed)) return [];
  const starting = choices.filter((choice) => choice.startsWith(typed));
  const found = starting.length > 0 ? starting : choices.filter((choice) => choice.includes(typed));
  return found.map((value) => ({ value, label: value }));
}
