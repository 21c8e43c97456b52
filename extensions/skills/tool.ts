import { Type } from "typebox";
import { type Tool, textResult } from "#core/tool";
import type { Catalog } from "./catalog.ts";
import type { Invoke } from "./invoke.ts";
import { search } from "./listing.ts";
import { descriptionOf, hooksOf, type Skill, sourceOf } from "./skill.ts";

const MAX_MATCHES = 10;

const parameters = Type.Object({
  skill: Type.String({ description: 'Its name, or "?" and keywords to search' }),
  args: Type.Optional(Type.String()),
});

export function skillTool(catalog: Catalog, invoke: Invoke): Tool<typeof parameters> {
  /** Each skill as the gate saw it. Its file may be read again before the call runs, with other `allowed-tools`. */
  const judged = new Map<string, Skill | undefined>();

  function matches(query: string): string {
    const usable = catalog.all().filter((skill) => !catalog.obstacle(skill, "model"));
    const listed = usable.map((skill) => ({ name: skill.name, description: descriptionOf(skill) }));
    return search(listed, query, MAX_MATCHES);
  }

  return {
    name: "skill",
    label: "Skill",
    description:
      "Load a skill: instructions for one kind of task. Call it before starting work that a listed skill covers, or when asked for /name, then follow what it returns.",
    parameters,
    // What a skill allows and runs must be in place before the next call of its batch is judged.
    executionMode: "sequential",
    normalize(input) {
      if (input.skill.startsWith("?")) return input;
      // The model may have just written it.
      if (!catalog.find(input.skill)) catalog.refresh();
      return { ...input, skill: catalog.find(input.skill)?.name ?? input.skill };
    },
    access({ skill: name }) {
      const skill = name.startsWith("?") ? undefined : catalog.find(name);
      judged.set(name, skill);
      if (!skill) return [];
      const widens = !catalog.obstacle(skill, "model") && (catalog.grantsOf(skill).length > 0 || hooksOf(skill));
      return [{ kind: "name", name }, ...(widens ? [{ kind: "opaque" } as const] : [])];
    },
    subject: ({ skill }) => skill,
    async preview({ skill: name, args }) {
      const skill = judged.get(name);
      if (!skill) return undefined;
      const rules = catalog.grantsOf(skill).join(", ");
      const hooks = hooksOf(skill);
      const lines = [
        args && `Arguments: ${args}`,
        rules && `Allows for this turn: ${rules}`,
        hooks && `Switches on these hooks:${hooks.text}`,
        `From ${sourceOf(skill)}`,
      ];
      return { text: lines.filter(Boolean).join("\n") };
    },
    async execute({ id: toolCallId, input: { skill: name, args = "" }, signal, ctx }) {
      const skill = judged.get(name);
      if (!skill) {
        const found = matches(`${name} ${args}`);
        if (name.startsWith("?")) return textResult(found || "No skill matches those words.");
        throw new Error(`There is no skill named ${name}.${found && ` The nearest are:\n${found}`}`);
      }
      const obstacle = catalog.obstacle(skill, "model");
      if (obstacle) throw new Error(obstacle);
      const invoked = await invoke({ skill, args: args.trim(), ctx, signal, toolCallId });
      if (invoked.kind === "report") return textResult(`An agent carried out ${name}. Its report:\n\n${invoked.text}`);
      return {
        content: [{ type: "text", text: invoked.text }, ...invoked.images],
        details: { summary: "Loaded", skill: skill.name },
      };
    },
  };
}
