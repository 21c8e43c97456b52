/** Something that the user should know about their setup. Loaders return these, and the doctor prints them. */
export interface Finding {
  readonly level: "error" | "warning" | "info";
  /** The part of onecode that it concerns, such as `settings` or `providers`. */
  readonly area: string;
  readonly message: string;
  readonly fix: string;
}
