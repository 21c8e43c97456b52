import type { LookupAddress } from "node:dns";
import { BlockList, isIPv6, type LookupFunction } from "node:net";
import { isWithin, namesAnAddress } from "../urls.ts";

export type Resolver = (hostname: string) => Promise<LookupAddress[]>;

/** Unspecified, private, shared, loopback, link-local, multicast and reserved. */
const IPV4_RANGES =
  "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 224.0.0.0/3";
const IPV6_RANGES = "::/96 64:ff9b:1::/48 fc00::/7 fe80::/10 fec0::/10 ff00::/8";

function privateRanges(): BlockList {
  const list = new BlockList();
  for (const range of `${IPV4_RANGES} ${IPV6_RANGES}`.split(" ")) {
    const [network = "", bits] = range.split("/");
    list.addSubnet(network, Number(bits), isIPv6(network) ? "ipv6" : "ipv4");
    // The same range behind NAT64. The list itself sees through `::ffff:`.
    if (!isIPv6(network)) list.addSubnet(`64:ff9b::${network}`, 96 + Number(bits), "ipv6");
  }
  return list;
}

/**
 * A socket's `lookup` that refuses a public name with a private address. The socket connects to the very addresses that
 * were checked, so a name cannot change its answer in between.
 */
export function publicLookup(resolve: Resolver, privateHosts: readonly string[]): LookupFunction {
  const ranges = privateRanges();

  async function checked(hostname: string): Promise<LookupAddress[]> {
    const addresses = await resolve(hostname);
    if (namesAnAddress(hostname) || privateHosts.some((domain) => isWithin(hostname, domain))) return addresses;
    const inside = addresses.find(({ address }) => ranges.check(address, isIPv6(address) ? "ipv6" : "ipv4"));
    if (!inside) return addresses;
    throw new Error(
      `${hostname} resolves to the private address ${inside.address}, so no connection was made. If it is an internal site, the user can list it in the webFetch.privateHosts setting`,
    );
  }

  return (hostname, { all }, done) => {
    checked(hostname).then(
      (addresses) => (all ? done(null, addresses) : done(null, addresses[0]?.address ?? "", addresses[0]?.family)),
      (error) => done(error, ""),
    );
  };
}
