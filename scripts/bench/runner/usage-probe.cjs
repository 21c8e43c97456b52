// Preloaded into the program under measurement, to leave its CPU time and peak memory in its home folder.
const fs = require("node:fs");

/** @returns {number} Linux's `maxRSS` starts at the parent's size, which would hide a smaller process. */
function peakKb() {
  if (process.platform !== "linux") return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))?.[1]);
}

/** @returns {void} */
function report() {
  // Asked only now, since loading that module would add to both programs' start.
  if (!require("node:worker_threads").isMainThread) return;
  const { user, system } = process.cpuUsage();
  const usage = { cpuMs: (user + system) / 1000, peakMb: peakKb() / 1024, ageMs: performance.now() };
  fs.writeFileSync(`${process.env.HOME}/usage.part`, JSON.stringify(usage));
  fs.renameSync(`${process.env.HOME}/usage.part`, `${process.env.HOME}/usage.json`);
}

// Nothing else listens for SIGURG, and it is harmless to a process that does not.
process.on("exit", report).on("SIGURG", report);
