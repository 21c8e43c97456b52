/** A positive amount such as `5`, `$2.50` or `.5`. */
export function parseAmount(text: string): number | undefined {
  const amount = Number(/^\$?\s*(\d{1,9}(?:\.\d*)?|\.\d+)$/.exec(text.trim())?.[1]);
  return amount > 0 ? amount : undefined;
}

/** In cents, with more digits where a small amount has them. */
export function dollars(amount: number): string {
  return `$${amount.toFixed(amount < 1 ? 6 : 2).replace(/(\.\d\d\d*?)0+$/, "$1")}`;
}
