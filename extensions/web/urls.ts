import { isIP } from "node:net";

/** The URL as it is judged and fetched: https if it names no scheme, and without its fragment. Throws the reason. */
export function webUrl(text: string): URL {
  const given = text.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(given);
  const url = /^[./~]/.test(given) ? null : URL.parse(hasScheme ? given : `https://${given}`);
  if (!url) throw new Error(`"${given}" is not a URL. Give one such as https://example.com/page.`);
  if (url.protocol !== "http:" && url.protocol !== "https:") {
    throw new Error(`Only http and https URLs can be fetched, not ${url.protocol} ones. Use read for a local file.`);
  }
  if (url.username || url.password) throw new Error("A URL with a user name or password is not fetched. Remove them.");
  if (!hasScheme && namesAnAddress(url.hostname)) url.protocol = "http:";
  url.hash = "";
  return url;
}

/** Whether the host says by itself where it leads, so that whoever approves it knows. */
export function namesAnAddress(hostname: string): boolean {
  return isWithin(hostname, "localhost") || isIP(hostname.replace(/^\[|\]$/g, "")) !== 0;
}

/** Whether `hostname` is `domain` or one of its subdomains. */
export function isWithin(hostname: string, domain: string): boolean {
  return `.${hostname.replace(/\.$/, "")}`.endsWith(`.${domain.toLowerCase().replace(/^\*?\./, "")}`);
}
