import { join } from "node:path";

const LEFT_OUT = "\0left-out";
const HTTP = join(import.meta.dirname, "runtime/undici-http.cjs");

/**
 * undici is CommonJS, so all that its entry names runs at every start. This leaves out the mocks, caches and
 * interceptors, which neither pi nor onecode uses, and Node's own HTTP client and server.
 * @returns {import("rolldown").Plugin}
 */
export function trimUndici() {
  return {
    name: "undici",
    resolveId: {
      filter: { id: /^(node:http$|\.\/lib\/(mock|cache|interceptor)\/)/ },
      handler(id, importer = "") {
        if (!importer.includes("/node_modules/undici/")) return undefined;
        return id === "node:http" ? HTTP : LEFT_OUT;
      },
    },
    load: { filter: { id: /^\0left-out$/ }, handler: () => "module.exports = {};" },
  };
}
