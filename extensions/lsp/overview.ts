import type { Family } from "#core/family";
import { displayPath } from "#core/paths";
import { type Availability, availability, placeInProject, trustItem } from "./availability.ts";
import { BUILT_IN, type Definition } from "./built-in.ts";

type Scope = Pick<Family, "host" | "project" | "env" | "isTrusted">;

export interface ServerOverview {
  readonly server: Definition;
  /** It is configured, or the project has one of its root markers. */
  readonly isRelevant: boolean;
  readonly kind: Availability["kind"];
  readonly text: string;
}

/** What each server would do for this project. It only looks at files. */
export function overview(servers: readonly Definition[], scope: Scope): ServerOverview[] {
  const [project, env] = [scope.project(), scope.env()];
  return servers.map((server) => {
    const own = placeInProject(server, project, env);
    const place = own ?? { root: project.root, boundary: project.root, env };
    const state = availability(server, place, scope.isTrusted(trustItem(project, server.name)));
    const text =
      state.kind === "ready"
        ? `ready (${displayPath(state.launch.file, project.cwd, scope.host.paths.home)})`
        : state.problem;
    return { server, isRelevant: own !== undefined || !BUILT_IN.some((one) => one === server), kind: state.kind, text };
  });
}
