import type { Api, AssistantMessage, Model, ProviderResponse } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Profile } from "./session.ts";

interface ModelId {
  readonly provider: string;
  readonly id: string;
}

/** How the budget and failover reach requests that pi has no event for. The main session's features fill it in. */
export interface Requests {
  /** Resolves when a side call may start, which can take as long as the user does. Rejects, saying why, if it may not. */
  admit(profile: Profile, signal: AbortSignal | undefined): Promise<void>;
  /** Whether this model is known to take no requests for now. */
  isOut(model: ModelId): boolean;
  /** Hears of each side call that failed. */
  failed(reply: AssistantMessage, response: ProviderResponse | undefined): void;
  /** The models that the user has named or approved to stand in for this session's, in order. */
  fallbacks(ctx: ExtensionContext): Model<Api>[];
  /** Marks a session as waiting, for the user or for a limit to reset, until `wait` settles. */
  hold<T>(profile: Profile, wait: Promise<T>): Promise<T>;
  isHeld(childId: string): boolean;
}

export function createRequests(): Requests {
  const holds = new Set<{ readonly profile: Profile }>();
  return {
    admit: async () => undefined,
    isOut: () => false,
    failed: () => undefined,
    fallbacks: () => [],
    hold(profile, wait) {
      const hold = { profile };
      holds.add(hold);
      return wait.finally(() => holds.delete(hold));
    },
    isHeld: (childId) => [...holds].some(({ profile }) => profile.kind === "child" && profile.id === childId),
  };
}
