/** Gives a function that runs each task once those before it have ended, however they did. */
export function createQueue(): <T>(task: () => T | Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => undefined); // Its own caller hears of the failure.
    return result;
  };
}
