import type { Host } from "#core/host";
import type { Env } from "#core/process";
import type { Project } from "#core/project";

/** What connecting needs from a session, or from `onecode mcp`. */
export interface ClientContext {
  readonly host: Host;
  project(): Project;
  env(): Env;
  providerToken(provider: string): Promise<string | undefined>;
}
