import { Type } from "typebox";
import type { Setting, Settings } from "#core/config/settings";

/** From the most visible to the least. The spellings are Claude Code's. */
export const STATES = ["on", "name-only", "user-invocable-only", "off"] as const;
export type State = (typeof STATES)[number];

export const SKILL_OVERRIDES = {
  key: "skillOverrides",
  schema: Type.Record(Type.String(), Type.Union(STATES.map((state) => Type.Literal(state))), {
    description: "By a skill's name: on, name-only, user-invocable-only or off. /skills sets these.",
    default: {},
  }),
  reach: "any",
} satisfies Setting;

export const DEFAULT_LISTING_BYTES = 4000;

export const LISTING_BYTES = {
  key: "skills.listingBytes",
  schema: Type.Integer({
    minimum: 500,
    description: "The most that the model's list of skills may take.",
    default: DEFAULT_LISTING_BYTES,
  }),
  reach: "user",
} satisfies Setting;

/** The state of each skill that has one set, by lower-case name. A project's file can only hide more. */
export function readStates(settings: Settings): Map<string, State> {
  const states = new Map<string, State>();
  for (const { value, layer } of settings.all(SKILL_OVERRIDES).reverse()) {
    for (const [written, state] of Object.entries<State>(value)) {
      const name = written.toLowerCase();
      if (!layer.shipped || STATES.indexOf(state) > STATES.indexOf(states.get(name) ?? "on")) states.set(name, state);
    }
  }
  return states;
}
