import { resolve } from "node:path";
import type { ImageContent } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { expandHome, isFile } from "#core/paths";
import type { Perform } from "#core/pipeline";
import { textOf } from "#core/tool";
import { folderOf, type Skill } from "./skill.ts";
import { fill, mentionsIn, variablesOf } from "./template.ts";

const MAX_ATTACHMENTS = 20;

export interface Invocation {
  readonly skill: Skill;
  readonly args: string;
  readonly ctx: ExtensionContext;
  readonly signal: AbortSignal | undefined;
  /** Undefined when the user invoked it. */
  readonly toolCallId?: string;
}

export interface Expansion {
  readonly text: string;
  readonly images: readonly ImageContent[];
}

export function heading(skill: Skill): string {
  const folder = folderOf(skill);
  return folder ? `Base directory for this skill: ${folder}\n\n` : "";
}

/**
 * What the model is to read. Commands and files go the way of the model's own calls, and what they give is not
 * searched for more. Throws when a command is refused or fails.
 */
export async function expand(
  core: Core,
  perform: Perform,
  { skill, args, ctx, signal }: Invocation,
): Promise<Expansion> {
  const parts = fill(skill, args, variablesOf(skill, core.family.project().root, ctx.sessionManager.getSessionId()));
  let text = heading(skill);
  for (const part of parts) {
    if (part.kind === "text") text += part.text;
    else {
      const { content, isError } = await perform(ctx, "bash", { command: part.text }, signal);
      if (isError) throw new Error(`/${skill.name} stopped at its command \`${part.text}\`. ${textOf(content)}`);
      text += textOf(content);
    }
  }

  const mentions = parts.flatMap(({ kind, text }) => (kind === "text" ? mentionsIn(text) : []));
  const paths = [...new Set(mentions.flatMap((mention) => locate(core, skill, mention) ?? []))];
  const images: ImageContent[] = [];
  for (const path of paths.slice(0, MAX_ATTACHMENTS)) {
    const { content, isError } = await perform(ctx, "read", { path }, signal);
    if (isError) text += `\n\n${path} is not attached. ${textOf(content)}`;
    else text += `\n\n<file path=${JSON.stringify(path)}>\n${textOf(content)}\n</file>`;
    images.push(...content.filter((item) => item.type === "image"));
  }
  if (paths.length > MAX_ATTACHMENTS) text += `\n\nOnly the first ${MAX_ATTACHMENTS} files are attached.`;
  return { text, images };
}

/** Undefined when it names no file, as `@types/node` or `@someone` does not. */
function locate({ session, host }: Core, skill: Skill, mention: string): string | undefined {
  const spellings = [mention, mention.replace(/[.,;:!?)\]]+$/, "")].map((path) => expandHome(path, host.paths.home));
  return [session.cwd(), folderOf(skill)]
    .flatMap((base) => (base ? spellings.map((path) => resolve(base, path)) : []))
    .find(isFile);
}
