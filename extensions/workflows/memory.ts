const AGENTS_PER_COLLECTION = 100;

/**
 * Returns what to call as each agent ends. An ended agent's session is garbage, but on a large machine V8 lets the heap
 * grow to several times what is live before it looks. Its flags cannot change that without voiding the code cache.
 */
export function createSweeper(): () => void {
  let ended = 0;
  return () => {
    // Only an economy, which a Node built without the inspector does without.
    if (++ended % AGENTS_PER_COLLECTION === 0) collectGarbage().catch(() => undefined);
  };
}

/** The session is inside this process, and opens no port. */
async function collectGarbage(): Promise<void> {
  const { Session } = await import("node:inspector/promises");
  const session = new Session();
  session.connect();
  // Not from within V8's own callback, which still uses the session.
  await session.post("HeapProfiler.collectGarbage").finally(() => setImmediate(() => session.disconnect()));
}
