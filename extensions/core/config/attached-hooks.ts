import type { Env } from "#core/process";
import type { TrustItem } from "./trust.ts";

/** The `hooks` of a skill or an agent, which run only once that is in use. */
export interface AttachedHooks {
  readonly owner: "skill" | "agent";
  readonly file: string;
  /** As written, in YAML or JSON. It is parsed on first use, so that a start need not load a parser. */
  readonly text: string;
  /** Whether it comes with the project, and so needs trust. */
  readonly shipped: boolean;
  /** Added to the environment of its commands. */
  readonly variables?: Env;
}

/** Switches them on for the session that asks. Never rejects: the user is told of any that cannot run. */
export type AttachHooks = (hooks: AttachedHooks) => void;

export function attachedTrustItem({ file, text }: AttachedHooks): TrustItem {
  return { kind: "hooks", file, content: text, lines: text.split("\n").filter((line) => line.trim()) };
}
