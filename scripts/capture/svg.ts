import type { IBufferCell, Terminal } from "@xterm/headless";

export interface Ground {
  readonly text: string;
  readonly background: string;
}

interface Run {
  readonly column: number;
  readonly look: Look;
  text: string;
  cells: number;
}

interface Look {
  readonly color: string;
  readonly fill: string | undefined;
  readonly font: string;
}

const CELL = { width: 9, height: 19, baseline: 14 };
const PADDING = 14;
const FONT = "ui-monospace, Menlo, 'DejaVu Sans Mono', Consolas, monospace";

/** In cells. */
type Area = readonly [left: number, top: number, width: number, height: number];
/** A terminal draws these to the edges of their cells, which no font does. */
const BLOCKS: Readonly<Record<string, Area>> = {
  "█": [0, 0, 1, 1],
  "▗": [0.5, 0.5, 0.5, 0.5],
  "▖": [0, 0.5, 0.5, 0.5],
};

/** What a terminal shows, as a picture. It knows 24-bit colours only, and draws any other as the default. */
export function toSvg(terminal: Terminal, ground: Ground): string {
  const [width, height] = [terminal.cols * CELL.width + 2 * PADDING, terminal.rows * CELL.height + 2 * PADDING];
  const shapes = Array.from({ length: terminal.rows }, (_, row) =>
    runsOf(terminal, row, ground).map((run) => draw(run, row)),
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="${FONT}" font-size="15">`,
    "<title>onecode in a terminal</title>",
    `<rect width="100%" height="100%" rx="8" fill="${ground.background}"/>`,
    ...shapes.flat().filter(Boolean),
    "</svg>\n",
  ].join("\n");
}

function runsOf({ buffer, cols }: Terminal, row: number, ground: Ground): Run[] {
  const line = buffer.active.getLine(buffer.active.baseY + row);
  const runs: Run[] = [];
  for (let column = 0; column < cols; column++) {
    const cell = line?.getCell(column);
    if (!cell || cell.getWidth() === 0) continue;
    const [text, look, last] = [cell.getChars() || " ", lookOf(cell, ground), runs.at(-1)];
    // A symbol may come from another font, with another width: placed by itself, it cannot push its neighbours.
    const joins = last && JSON.stringify(last.look) === JSON.stringify(look) && /^([ -~]+|─+)$/.test(last.text + text);
    if (joins) Object.assign(last, { text: last.text + text, cells: last.cells + 1 });
    else runs.push({ column, look, text, cells: cell.getWidth() });
  }
  return runs;
}

function lookOf(cell: IBufferCell, ground: Ground): Look {
  const hex = (rgb: number): string => `#${rgb.toString(16).padStart(6, "0")}`;
  const color = cell.isFgRGB() ? hex(cell.getFgColor()) : ground.text;
  const fill = cell.isBgRGB() ? hex(cell.getBgColor()) : undefined;
  const font = (cell.isBold() ? ' font-weight="bold"' : "") + (cell.isItalic() ? ' font-style="italic"' : "");
  return cell.isInverse() ? { color: fill ?? ground.background, fill: color, font } : { color, fill, font };
}

function draw({ column, look, text, cells }: Run, row: number): string {
  const [x, y] = [PADDING + column * CELL.width, PADDING + row * CELL.height];
  const box = (color: string, [left, top, width, height]: Area = [0, 0, cells, 1]): string =>
    `<rect x="${x + left * CELL.width}" y="${y + top * CELL.height}" width="${width * CELL.width}" height="${height * CELL.height}" fill="${color}" shape-rendering="crispEdges"/>`;
  if (BLOCKS[text]) return box(look.color, BLOCKS[text]);
  const shown = text.trim();
  const start = x + text.indexOf(shown) * CELL.width;
  const length = shown.length > 1 ? ` textLength="${shown.length * CELL.width}"` : "";
  const escaped = shown.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(" ", "\u00a0");
  const words = `<text x="${start}" y="${y + CELL.baseline}" fill="${look.color}"${look.font}${length}>${escaped}</text>`;
  return (look.fill ? box(look.fill) : "") + (shown ? words : "");
}
