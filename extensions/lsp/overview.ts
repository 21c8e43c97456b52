import type { TrustItem } from "#core/config/trust";
import type { Host } from "#core/host";
import { displayPath } from "#core/paths";
import type { Env } from "#core/process";
import type { Project } from "#core/project";
import { type Availability, availability, placeInProject, trustItem } from "./availability.ts";
import { BUILT_IN, type Definition } from "./built-in.ts";

interface Scope {
  readonly host: Host;
  readonly project: Project;
  readonly env: Env;
  isTrusted(item: TrustItem): boolean;
}

export interface ServerOverview {
  readonly server: Definition;
  /** It is configured, or the project has one of its root markers. */
  readonly isRelevant: boolean;
  readonly kind: Availability["kind"];
  readonly text: string;
}

/** What each server would do for this project. It only looks at files. */
export function overview(servers: readonly Definition[], { host, project, env, isTrusted }: Scope): ServerOverview[] {
  return servers.map((server) => {
    const own = placeInProject(server, project, env);
    const place = own ?? { root: project.root, boundary: project.root, env };
    const state = availability(server, place, isTrusted(trustItem(project, server.name)));
    const text =
      state.kind === "ready"
        ? `ready (${displayPath(state.launch.file, project.cwd, host.paths.home)})`
        : state.problem;
    return { server, isRelevant: own !== undefined || !BUILT_IN.some((one) => one === server), kind: state.kind, text };
  });
}
