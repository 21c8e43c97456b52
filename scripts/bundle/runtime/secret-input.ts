import { Input } from "@earendil-works/pi-tui";

/** The field of pi's login dialog, which would otherwise show a key as it is pasted. */
export class SecretInput extends Input {
  isSecret = false;

  shown(): string {
    return this.isSecret ? "•".repeat(Math.min(this.getValue().length, 32)) : this.getValue();
  }

  override render(width: number): string[] {
    if (!this.isSecret) return super.render(width);
    const masked = new Input();
    masked.focused = this.focused;
    masked.handleInput(this.shown());
    return masked.render(width);
  }
}
