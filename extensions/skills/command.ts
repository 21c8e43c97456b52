import { saveSetting } from "#core/config/save";
import type { Core } from "#core/core";
import type { Catalog } from "./catalog.ts";
import { showSkills } from "./panel.ts";
import { SKILL_OVERRIDES, STATES, type State } from "./settings.ts";
import { descriptionOf, type Skill } from "./skill.ts";

const LABELS: Readonly<Record<State, string>> = {
  on: "on",
  "name-only": "name only",
  "user-invocable-only": "user only",
  off: "off",
};
const USAGE = "Usage: /skills [<name> on|name-only|user-only|off [global]]";

export function installSkillsCommand({ pi, family, can }: Core, catalog: Catalog): void {
  const label = (skill: Skill): string => LABELS[catalog.stateOf(skill)];

  async function setState(skill: Skill, state: State, scope: "local" | "user"): Promise<string> {
    const key = [SKILL_OVERRIDES.key, skill.name];
    await saveSetting(family, scope, key, state);
    // This project's own choice would hide the new one.
    if (scope === "user") await saveSetting(family, "local", key, undefined);
    if (catalog.stateOf(skill) !== state)
      return `Saved, but another settings file keeps ${skill.name} ${label(skill)}.`;
    return `${skill.name} is ${label(skill)} ${scope === "user" ? "in every project" : "in this project"}.`;
  }

  pi.registerCommand("skills", {
    description: "List skills and commands, and choose who sees each",
    async handler(args, ctx) {
      catalog.refresh();
      const [name, written, scope, ...rest] = args.split(/\s+/).filter(Boolean);
      if (name === undefined && can.draw) {
        return showSkills(ctx.ui, { family, catalog, label, setState });
      }
      if (name === undefined) {
        const rows = catalog
          .all()
          .map((skill) => `${skill.name} (${skill.origin}, ${label(skill)}): ${descriptionOf(skill)}`);
        return family.tell(rows.join("\n") || "There are no skills.");
      }
      const state = STATES.find((one) => one === written || LABELS[one].replace(" ", "-") === written);
      if (!state || rest.length > 0 || (scope && scope !== "global")) throw new Error(USAGE);
      const skill = catalog.find(name);
      if (!skill) throw new Error(`There is no skill named ${name}. /skills lists them.`);
      family.tell(await setState(skill, state, scope ? "user" : "local"));
    },
  });
}
