import { formatSize } from "@earendil-works/pi-coding-agent";
import type { Check, Finding } from "#core/finding";
import { displayPath } from "#core/paths";
import { storeFolder } from "./journal.ts";
import { limitsOf, REWIND_ENABLED } from "./settings.ts";
import { readUsage } from "./store.ts";

const NEARLY_FULL = 0.95;

export const checkRewind: Check = ({ host, settings }) => {
  const folder = storeFolder(host.paths.state);
  const [{ bytes }, { storageBytes, days }] = [readUsage(folder), limitsOf(settings)];
  const place = displayPath(folder, host.cwd, host.paths.home);
  const full: Finding = {
    level: "warning",
    area: "rewind",
    message: "The store of /rewind is full, so new changes may not be restorable.",
    fix: `Raise "rewind.maxStorageMb", or delete ${place}.`,
  };
  const copies = `${formatSize(bytes)} of ${formatSize(storageBytes)} in ${place}, kept ${days} days; may hold secrets`;
  return {
    section: "Rewind",
    rows: [["Copies", settings.get(REWIND_ENABLED) === false ? "off" : copies]],
    findings: bytes > storageBytes * NEARLY_FULL ? [full] : [],
  };
};
