import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Keybinding } from "@earendil-works/pi-tui";
import type { SkillCommand } from "#core/controls";
import { ellipsized, plainLine } from "#core/safe-text";
import { keyLabel } from "#ui/key-hints";
import { modeKeys } from "#ui/mode-keys";
import { definitions, type Page } from "#ui/pages";
import { PI_COMMANDS } from "./pi-commands.ts";
import { BUILT_IN_PREFIX } from "./yielding.ts";

type Row = readonly [term: string, text: string];

/** A command that an `input` handler answers, and that pi therefore does not know of. */
export type Listed = Pick<SkillCommand, "name" | "description">;

export type Unregistered = Record<"skills" | "spare", () => readonly Listed[]>;

const DESCRIPTION_LENGTH = 160;

/** The keys as they are bound now, and the commands as they are registered now. */
export function helpPages(pi: ExtensionAPI, { skills, spare }: Unregistered, isTerminal: boolean): [Page, ...Page[]] {
  // A built-in command with no description is only called by another.
  const registered = pi
    .getCommands()
    .filter(({ name, description }) => description || !name.startsWith(BUILT_IN_PREFIX));
  const rowsOf = (isBuiltIn: boolean): Row[] =>
    registered
      .filter(({ source }) => (source === "extension") === isBuiltIn)
      .map(({ name, description = "" }) => [name, description]);
  const asRow = ({ name, description }: Listed): Row => [name, description];
  const builtIn = [
    ...new Map([...rowsOf(true), ...spare().map(asRow), ...(isTerminal ? Object.entries(PI_COMMANDS) : [])]),
  ];
  const own = [...new Map([...skills().map(asRow), ...rowsOf(false)])];
  const rest = own.length > 0 ? [page("Skills and prompts", commandRows(own))] : [];
  const commands = page("Commands", commandRows(builtIn));
  return isTerminal ? [page("Keys", keyRows()), commands, ...rest] : [commands, ...rest];
}

function page(name: string, rows: readonly Row[]): Page {
  return {
    name,
    draw: (paint, width) =>
      definitions(
        rows.map(([term, text]) => [paint.fg("accent", term), text]),
        width,
      ),
  };
}

function commandRows(commands: readonly Row[]): Row[] {
  return commands
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, description]) => [`/${plainLine(name)}`, ellipsized(plainLine(description), DESCRIPTION_LENGTH)]);
}

function keyRows(): Row[] {
  const bound = (action: Keybinding, text: string): Row => [keyLabel(action), text];
  const rows: Row[] = [
    ["/  @  !", "Start a command, mention a file, or run a shell command yourself"],
    [modeKeys()[0] ?? "", "Cycle the permission mode"],
    bound("app.interrupt", "Interrupt the agent"),
    bound("tui.input.submit", "Send; while the agent works, steer it"),
    bound("app.message.followUp", "Queue a message for when it has finished"),
    bound("tui.input.newLine", "Start a new line (or type \\ before enter)"),
    ["↑  ctrl+r", "Recall an earlier prompt of this project, or search for one"],
    ["ctrl+s", "Stash the draft, or bring it back"],
    ["esc esc", "Clear the draft; from an empty prompt, rewind"],
    bound("app.tools.expand", "Expand or fold tool results"),
    ["ctrl+b", "Move a running command or agent to the background"],
    ["↓", "From an empty prompt, go to the background tasks"],
    bound("app.model.select", "Choose the model"),
    bound("app.thinking.cycle", "Cycle the effort"),
    bound("app.editor.external", "Write the prompt in your editor"),
    bound("app.clear", "Clear the prompt; twice, leave"),
    bound("app.exit", "Leave, from an empty prompt"),
    bound("app.thinking.toggle", "Show or hide thinking"),
    bound("app.message.dequeue", "Take queued messages back"),
    bound("app.clipboard.pasteImage", "Paste an image"),
    bound("app.message.copy", "Copy the selection or the last reply"),
  ];
  return rows.filter(([key]) => key);
}
