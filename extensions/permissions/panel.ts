import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { getKeybindings, Input, matchesKey } from "@earendil-works/pi-tui";
import type { DialogHost } from "#core/dialogs";
import { errorMessage } from "#core/errors";
import type { Family } from "#core/family";
import { revealedLine } from "#core/safe-text";
import { typedIn } from "#core/typing";
import type { Hint } from "#ui/key-hints";
import { wrap } from "#ui/layout";
import { List } from "#ui/list";
import { type Panel, showPanel } from "#ui/panel";
import { Tabs } from "#ui/tabs";
import { addRule, type Entry, LIST_NAMES, listEntries, removeEntry } from "./entries.ts";
import type { Gate } from "./gate.ts";
import { type SavedList, type SaveScope, shortPath } from "./saved.ts";

const NOTE_ROWS = 3;

export function showPermissions(family: Family, gate: Gate, ui: ExtensionUIContext): Promise<void> {
  return showPanel(ui, (host) => new PermissionsPanel(family, gate, host));
}

class PermissionsPanel implements Panel {
  private readonly family: Family;
  private readonly gate: Gate;
  private readonly host: DialogHost<void>;
  private readonly tabs: Tabs<SavedList>;
  private readonly list: List<Entry>;
  private step: { kind: "browse" } | { kind: "add"; field: Input } | { kind: "remove"; entry: Entry } = {
    kind: "browse",
  };
  /** The outcome of the last change, shown until the next key. */
  private note: string | undefined;

  constructor(family: Family, gate: Gate, host: DialogHost<void>) {
    this.family = family;
    this.gate = gate;
    this.host = host;
    this.tabs = new Tabs(host.theme, ["allow", "ask", "deny", "additionalDirectories"], (list) => LIST_NAMES[list]);
    this.list = new List(host.theme, {
      items: () => listEntries(gate).filter(({ list }) => list === this.tabs.current()),
      label: ({ text, source }) => `${oneLine(text)}  ${host.theme.fg("dim", oneLine(shortPath(family, source)))}`,
      empty: "None.",
    });
  }

  title(): string {
    return `Permissions (${this.gate.mode()})`;
  }

  hints(): Hint[] {
    if (this.step.kind === "add") return [["enter", "save"]];
    if (this.step.kind === "remove") return [["enter", "remove"]];
    return [
      ["ctrl+n", "add"],
      ["ctrl+x", "remove"],
      ["tab", "next"],
      ["ctrl+g", "add for every project"],
    ];
  }

  render(width: number, height: number): string[] {
    const { theme } = this.host;
    const selected = this.list.selected();
    const source = selected ? `From ${shortPath(this.family, selected.source)}` : "";
    const note = this.step.kind === "remove" ? `Remove ${this.step.entry.text}?` : (this.note ?? source);
    const below = [
      ...(this.step.kind === "add" ? this.step.field.render(width) : []),
      ...wrap(oneLine(note), width)
        .slice(0, NOTE_ROWS)
        .map((line) => theme.fg(note === source ? "dim" : "warning", line)),
    ];
    return [this.tabs.render(width), ...this.list.render(width, height - 1 - below.length), ...below];
  }

  handleInput(data: string): boolean {
    const { step } = this;
    this.note = undefined;
    if (step.kind === "browse") return this.browse(data);
    if (step.kind === "add" && !getKeybindings().matches(data, "tui.select.cancel")) {
      step.field.handleInput(data);
      return true;
    }
    this.step = { kind: "browse" };
    if (step.kind === "remove" && matchesKey(data, "enter"))
      this.apply(removeEntry(this.family, this.gate, step.entry));
    return typedIn(data) === undefined;
  }

  private browse(data: string): boolean {
    const entry = this.list.selected();
    if (this.tabs.handleInput(data)) this.list.moveTo(0);
    else if (matchesKey(data, "ctrl+n")) this.startAdding("local");
    else if (matchesKey(data, "ctrl+g")) this.startAdding("user");
    else if (entry && (matchesKey(data, "ctrl+x") || matchesKey(data, "delete"))) this.step = { kind: "remove", entry };
    else return this.list.handleInput(data);
    return true;
  }

  private startAdding(scope: SaveScope): void {
    const list = this.tabs.current();
    if (list === "additionalDirectories") {
      this.note = "Add a directory with /add-dir <path>.";
      return;
    }
    const field = new Input({ prompt: `${list} ${scope === "user" ? "everywhere" : "here"}: ` });
    field.focused = true;
    field.onSubmit = (text) => this.apply(addRule(this.family, list, text.trim(), scope));
    this.step = { kind: "add", field };
  }

  /** A rule that is refused stays in the field, to be corrected. */
  private apply(change: Promise<string>): void {
    void change
      .then((message) => {
        this.step = { kind: "browse" };
        return message;
      }, errorMessage)
      .then((note) => {
        this.note = note;
        this.host.tui.requestRender();
      });
  }
}

function oneLine(text: string): string {
  return revealedLine(text).replaceAll("\t", " ");
}
