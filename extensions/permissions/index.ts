import type { Core } from "#core/core";
import { followLinks, isInside } from "#core/paths";
import { type PipelineSteps, refuse } from "#core/pipeline";
import type { Access } from "#core/tool";

/** A gate that starts closed: only reads inside the project, and calls that touch nothing, run. */
export function installPermissions({ host, session, family }: Core): Pick<PipelineSteps, "authorize"> {
  const isHarmless = (access: Access): boolean =>
    access.kind === "name" ||
    (access.kind === "read" &&
      [session.cwd(), family.folder()].some((folder) => isInside(followLinks(access.path), followLinks(folder))));
  return {
    authorize: ({ name, accesses }) =>
      host.options.skipPermissions || accesses.every(isHarmless)
        ? { kind: "allow" }
        : refuse(`This ${name} call needs the user's approval, and was not approved.`),
  };
}
