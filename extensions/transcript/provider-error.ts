import { isObject, parseJson } from "#core/json";
import { plainText } from "#core/safe-text";

/**
 * An error for the screen: a provider's JSON body gives way to the message in it. The stored error stays whole, since
 * retries and failover read its codes. The bundle calls this from pi's components, which no extension can reach.
 */
export function readableError(text: string): string {
  const start = text.indexOf("{");
  if (start < 0) return text;
  const body = parseJson(text.slice(start));
  const error = isObject(body) && (body.error ?? body);
  const message = isObject(error) ? error.message : error;
  // A router's message is often generic, and the cause is then in its metadata.
  const isWhole = typeof message === "string" && message !== "" && !(isObject(error) && error.metadata);
  return isWhole ? text.slice(0, start) + readableError(plainText(message)) : text;
}
