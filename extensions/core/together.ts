/**
 * Gives those who ask together, such as agents that start at once, one look at the disk. An answer is shared only
 * until the event loop turns, so it is as fresh as their own would have been.
 */
export function together<A extends readonly unknown[], T>(look: (...given: A) => T): (...given: A) => T {
  let last: { given: A; answer: T } | undefined;
  return (...given) => {
    if (last?.given.every((value, index) => value === given[index])) return last.answer;
    const answer = look(...given);
    if (!last) {
      setImmediate(() => {
        last = undefined;
      });
    }
    last = { given, answer };
    return answer;
  };
}
