require("../bin/launcher/bundle.cjs").ensureBundle().then(console.log);
