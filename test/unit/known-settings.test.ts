import { globSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KNOWN_SETTINGS } from "../../extensions/known-settings.ts";

test("every declared setting is known, or the doctor would call it ignored", () => {
  const declared = globSync("extensions/**/*.ts").flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/\bkey: "([\w.]+)",\s+schema:/g)].map(([, key]) => key),
  );
  expect(declared).toContain("permissions.deny");
  expect(KNOWN_SETTINGS.map(({ key }) => key)).toEqual(expect.arrayContaining(declared));
});
