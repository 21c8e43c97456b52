import { Container, truncateToWidth } from "@earendil-works/pi-tui";

/**
 * The place of pi's header or footer. pi puts its own there until a session's extensions have started, which would
 * flash at every start and `/clear`. While `isHeld`, this keeps what it last showed.
 */
export class HeldContainer extends Container {
  readonly #isHeld: () => boolean;
  #last: readonly string[];

  constructor(isHeld: () => boolean, blankRows = 0) {
    super();
    this.#isHeld = isHeld;
    this.#last = Array(blankRows).fill("");
  }

  override render(width: number): readonly string[] {
    if (this.#isHeld()) return this.#last.map((line) => truncateToWidth(line, width, ""));
    this.#last = super.render(width);
    return this.#last;
  }
}
