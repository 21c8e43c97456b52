import type { Core } from "#core/core";
import { findProjectRoot } from "#core/paths";
import { together } from "#core/together";
import { describePrograms } from "./programs.ts";
import { describeProject } from "./project-facts.ts";

const programsOn = together((PATH: string | undefined, shellPath: string | undefined) =>
  describePrograms({ PATH }, shellPath),
);

/** States what a model would otherwise spend its first calls finding out. */
export function stateWorkplace(
  { pi, host, family, session, notices }: Core,
  isHidden: (path: string) => boolean,
): void {
  notices.standing("workplace", () => {
    const root = findProjectRoot(session.cwd());
    return [
      pi.getActiveTools().includes("bash") && programsOn(family.env().PATH, pi.getSettings().shellPath),
      // A home folder is no project, and its names are private.
      root !== host.paths.home && describeProject(root, isHidden),
    ]
      .filter(Boolean)
      .join("\n");
  });
}
