import type { Component } from "@earendil-works/pi-tui";
import { fit } from "./layout.ts";

/** A component that draws once for each width, and again after `invalidate`. pi asks every row for its lines in every frame. */
export function cached(draw: (width: number) => readonly string[]): Component {
  let drawn: { width: number; lines: string[] } | undefined;
  return {
    render(width) {
      if (drawn?.width !== width) drawn = { width, lines: draw(width).map((line) => fit(line, width)) };
      return drawn.lines;
    },
    invalidate() {
      drawn = undefined;
    },
  };
}
