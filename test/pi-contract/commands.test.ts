import { expect, test } from "vitest";
import { PI_COMMANDS } from "../../extensions/status/commands/pi-commands.ts";
import { BUILTIN_SLASH_COMMANDS } from "../../node_modules/@earendil-works/pi-coding-agent/dist/core/slash-commands.js";

test("onecode knows exactly the commands that pi's terminal answers", () => {
  // The bundle leaves out /bug and /changelog.
  expect([...Object.keys(PI_COMMANDS), "bug", "changelog"].sort()).toEqual(
    BUILTIN_SLASH_COMMANDS.map(({ name }) => name).sort(),
  );
});
