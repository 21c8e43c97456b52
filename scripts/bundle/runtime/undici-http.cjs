// The three things that undici takes from `node:http`. See `../undici.mjs`.

/** A browser's limit. Node's is 16 KB, which some sites exceed. */
exports.maxHeaderSize = 256 * 1024;
/** undici only asks whether a body is one, and `fetch` never passes one on. */
exports.IncomingMessage = class {};
exports.STATUS_CODES = new Proxy(
  {},
  { get: (_, status) => Reflect.get(process.getBuiltinModule("node:http").STATUS_CODES, status) },
);
