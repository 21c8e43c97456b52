import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { getKeybindings, matchesKey } from "@earendil-works/pi-tui";
import { errorMessage } from "#core/errors";
import type { Family } from "#core/family";
import { displayPath } from "#core/paths";
import { plainLine } from "#core/safe-text";
import { keyLabel } from "#ui/key-hints";
import { wrap } from "#ui/layout";
import { List } from "#ui/list";
import { showPanel } from "#ui/panel";
import { type Catalog, isUserOnly } from "./catalog.ts";
import { STATES, type State } from "./settings.ts";
import { descriptionOf, type Skill } from "./skill.ts";

const DETAIL_ROWS = 2;

export interface SkillsView {
  readonly family: Family;
  readonly catalog: Catalog;
  label(skill: Skill): string;
  /** Returns what to tell the user. */
  setState(skill: Skill, state: State, scope: "local" | "user"): Promise<string>;
}

export async function showSkills(
  ui: ExtensionUIContext,
  { family, catalog, label, setState }: SkillsView,
): Promise<void> {
  const skills = catalog.all().toSorted((a, b) => a.name.localeCompare(b.name));
  let saving = Promise.resolve();
  await showPanel(ui, ({ theme, tui }) => {
    const list = new List<Skill>(theme, {
      items: () => skills,
      label: (skill) => `${label(skill).padEnd(9)}  ${skill.name}  ${theme.fg("dim", skill.origin)}`,
      empty: "There are no skills.",
    });
    let note: string | undefined;

    /** One at a time, so that each key starts from what the one before it saved. */
    function change(skill: Skill, steps: number, scope: "local" | "user"): void {
      saving = saving.then(async () => {
        const state = STATES[(STATES.indexOf(catalog.stateOf(skill)) + steps) % STATES.length] ?? "on";
        note = await setState(skill, state, scope).catch(errorMessage);
        tui.requestRender();
      });
    }

    function details(skill: Skill, width: number): string[] {
      const about = `${isUserOnly(skill) ? "Its file keeps it from the model. " : ""}${descriptionOf(skill)}`;
      const file = skill.file ? displayPath(skill.file, family.project().cwd, family.host.paths.home) : "Built in";
      const rows = wrap(plainLine(note ?? about), width);
      const shown = Array.from({ length: DETAIL_ROWS }, (_, row) =>
        theme.fg(note ? "warning" : "muted", rows[row] ?? ""),
      );
      return [...shown, theme.fg("dim", plainLine(file))];
    }

    return {
      title: () => `Skills (${skills.length})`,
      hints: () => [
        [keyLabel("tui.select.confirm"), "change"],
        ["g", "keep for every project"],
      ],
      render(width, height) {
        const skill = list.selected();
        const below = skill ? details(skill, width) : [];
        return [...list.render(width, height - below.length), ...below];
      },
      handleInput(data) {
        const skill = list.selected();
        note = undefined;
        if (skill && getKeybindings().matches(data, "tui.select.confirm")) change(skill, 1, "local");
        else if (skill && matchesKey(data, "g")) change(skill, 0, "user");
        else return list.handleInput(data);
        return true;
      },
    };
  });
  await saving;
}
