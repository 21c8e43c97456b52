/** pi keeps arguments that are no JSON only as a quotation in its error, and sessions store its errors as text. */
const HEADING = "\n\nReceived arguments:\n";

/** pi's error about a call's arguments, in its two parts. Any other text is all `problems`. */
export function splitEcho(message: string): { problems: string; written?: string } {
  const at = message.indexOf(HEADING);
  return at === -1
    ? { problems: message }
    : { problems: message.slice(0, at), written: message.slice(at + HEADING.length) };
}
