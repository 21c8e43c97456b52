import { relative } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { minimatch } from "minimatch";
import type { Core } from "#core/core";
import { noticeTexts } from "#core/notices";
import { isInside } from "#core/paths";
import type { AfterStep } from "#core/pipeline";
import { touchedPaths } from "#core/shell/touched";
import type { Catalog } from "./catalog.ts";
import { formatListing, SEARCH_HINT } from "./listing.ts";
import { DEFAULT_LISTING_BYTES, LISTING_BYTES } from "./settings.ts";
import { descriptionOf, type Skill } from "./skill.ts";

const TITLE = "Skills for the skill tool:";
const MORE_TITLE = "More skills for the skill tool:";

/** Lists the skills to the model, and later those that are new. Returns the step that watches for their `paths`. */
export function announceSkills(core: Core, catalog: Catalog, hasTool: () => boolean): AfterStep {
  const { family, notices, session } = core;
  /** The skills with `paths` of which one has been touched. */
  const reached = new Set<string>();
  let announced: Set<string> | undefined;
  /** What the last look at the catalog saw. It is looked at after every batch of calls, and rarely differs. */
  let seen: { all: readonly Skill[]; waiting: { name: string; globs: string[] }[]; reached: number } | undefined;

  function listable(): Skill[] {
    const usable = hasTool() ? catalog.all().filter((skill) => !catalog.obstacle(skill, "model")) : [];
    const waiting = usable
      .map(({ name, frontmatter }) => ({ name, globs: frontmatter.list("paths") ?? [] }))
      .filter(({ name, globs }) => globs.length > 0 && !reached.has(name));
    seen = { all: catalog.all(), waiting, reached: reached.size };
    const hidden = new Set(waiting.map(({ name }) => name));
    return usable.filter(({ name }) => !hidden.has(name));
  }

  function list(title: string, skills: readonly Skill[]): string | undefined {
    if (skills.length === 0) return undefined;
    const listed = skills.map((skill) => ({
      name: skill.name,
      description: catalog.stateOf(skill) === "name-only" ? "" : descriptionOf(skill),
    }));
    for (const { name } of skills) announced?.add(name);
    const budget = family.settings.get(LISTING_BYTES) ?? core.window.listingBytes(DEFAULT_LISTING_BYTES);
    return formatListing(title, listed, budget);
  }

  notices.standing("skills", () => {
    announced = new Set();
    return list(TITLE, listable());
  });
  notices.poll((ctx) => {
    if (announced && seen?.all === catalog.all() && seen.reached === reached.size) return undefined;
    const skills = listable();
    announced ??= recall(ctx, skills);
    return list(
      MORE_TITLE,
      skills.filter(({ name }) => !announced?.has(name)),
    );
  });
  core.pi.on("session_tree", () => {
    announced = undefined;
  });

  return ({ accesses }, { isError }) => {
    if (!isError) catalog.reach(touchedPaths(accesses, core.host.paths.home));
    if (isError || !seen?.waiting.length) return undefined;
    const { waiting } = seen;
    const bases = [session.cwd(), family.project().root];
    const paths = accesses.flatMap((access) =>
      "path" in access
        ? bases.filter((base) => isInside(access.path, base)).map((base) => relative(base, access.path))
        : [],
    );
    if (paths.length === 0) return undefined;
    const matches = (glob: string): boolean => {
      const pattern = glob.replace(/^\.?\/|\/$/g, "");
      const options = { dot: true, nonegate: true, matchBase: true };
      return paths.some((path) => minimatch(path, pattern, options) || minimatch(path, `${pattern}/**`, options));
    };
    for (const { name, globs } of waiting) if (globs.some(matches)) reached.add(name);
    return undefined;
  };
}

/** Which skills a resumed conversation has been told about. A list too long for descriptions stands for all. */
function recall(ctx: ExtensionContext, skills: readonly Skill[]): Set<string> {
  const text = noticeTexts(ctx).join("\n");
  if (text.includes(SEARCH_HINT)) return new Set(skills.map(({ name }) => name));
  return new Set([...text.matchAll(/^- (\S+?)(?:: |$)/gm)].map(([, name = ""]) => name));
}
