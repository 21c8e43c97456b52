import { randomBytes } from "node:crypto";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { callsIn } from "#core/entries";

/** Mistral's templates take only ids of nine letters and digits. */
const ID_LENGTH = 9;

/** The Responses API's ids are two, joined by `|`. The first pairs a call with its result. */
const PAIRING_PART = /^[^|]*/;

const pairingPart = (id: string): string => PAIRING_PART.exec(id)?.[0] ?? "";

/** Gives a function that returns a call's id if no other call of the session has it, and otherwise a new one. */
export function createIdClaims(): (given: string | undefined, ctx: ExtensionContext) => string {
  let taken: Set<string> | undefined;
  return (given, ctx) => {
    taken ??= new Set(["", "undefined", ...storedIds(ctx).map(pairingPart)]);
    let id = String(given ?? "");
    while (taken.has(pairingPart(id))) {
      id = id.replace(PAIRING_PART, randomBytes(ID_LENGTH).toString("hex").slice(0, ID_LENGTH));
    }
    taken.add(pairingPart(id));
    return id;
  };
}

function storedIds({ sessionManager }: ExtensionContext): string[] {
  return callsIn(sessionManager.getEntries()).map(({ id }) => id);
}
