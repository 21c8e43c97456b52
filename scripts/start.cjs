// `npm start`: runs this checkout's onecode as if the user had typed its name where they ran npm.
const path = require("node:path");
const { fail, launch } = require("../bin/launcher/launch.cjs");
const { prepareCheckout } = require("./checkout.cjs");

/** What npm tells a script about this package, which would mislead the commands that onecode runs in another. */
const NPM_VARIABLES =
  /^(npm_(package_|lifecycle_|command$|(node_)?execpath$|config_(local_|global_)?prefix$)|INIT_CWD$|NODE$)/;

/** @returns {void} */
function leaveNpm() {
  const { env } = process;
  if (env.INIT_CWD) process.chdir(env.INIT_CWD);
  // npm puts the `.bin` folders of this package and its parents first, and then its own node-gyp.
  const dirs = (env.PATH || "").split(path.delimiter);
  env.PATH = dirs.slice(dirs.findIndex((dir) => dir.endsWith("node-gyp-bin")) + 1).join(path.delimiter);
  for (const name of Object.keys(env)) if (NPM_VARIABLES.test(name)) delete env[name];
}

prepareCheckout("production").then(() => {
  leaveNpm();
  return launch(process.argv.slice(2));
}, fail);
