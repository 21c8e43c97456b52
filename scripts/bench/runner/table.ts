export function amount(value: number, unit: string): string {
  return `${value.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0)} ${unit}`;
}

export function ratio(value: number): string {
  return value.toFixed(value < 0.1 ? 4 : 2);
}

/** Returns what prints one row of a Markdown table, with the heading before the first. Columns are title and width. */
export function createTable(columns: Readonly<Record<string, number>>): (cells: readonly string[]) => void {
  const widths = Object.values(columns);
  const print = (cells: readonly string[]): void =>
    console.log(`| ${widths.map((width, index) => (cells[index] ?? "").padEnd(width)).join(" | ")} |`);
  const heading = [Object.keys(columns), widths.map((width) => "-".repeat(width))];
  return (cells) => {
    for (const row of [...heading.splice(0), cells]) print(row);
  };
}
