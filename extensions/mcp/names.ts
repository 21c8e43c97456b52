import { createHash } from "node:crypto";

/** The longest tool name that every provider takes. */
const MAX_NAME_LENGTH = 64;
const HASH_LENGTH = 8;

/** Claude Code's spelling, so that its rules and hook matchers apply as they are. */
const spell = (name: string): string => name.replace(/[^\w-]/g, "_");

/** Names that fold alike cannot be told apart by a permission rule. */
export const fold = (name: string): string => name.toLowerCase().replace(/\W/g, "_");

export const namespaceOf = (server: string): string => `mcp__${spell(server)}`;

export const qualifiedName = (server: string, member: string): string => `${namespaceOf(server)}__${spell(member)}`;

/** Whether the text names something of this server's, in any spelling. */
export const mentions = (text: string, server: string): boolean => fold(text).includes(fold(qualifiedName(server, "")));

/** The qualified name, ending in a hash if it is too long or another tool has it. */
export function toolName(server: string, tool: string, isTaken: (name: string) => boolean): string {
  const name = qualifiedName(server, tool);
  if (name.length <= MAX_NAME_LENGTH && !isTaken(name)) return name;
  const hash = createHash("sha256").update(`${server}\0${tool}`).digest("hex").slice(0, HASH_LENGTH);
  return `${name.slice(0, MAX_NAME_LENGTH - HASH_LENGTH - 1)}_${hash}`;
}
