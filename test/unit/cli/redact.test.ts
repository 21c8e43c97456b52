import { expect, test } from "vitest";
import { openSettings } from "#core/config/settings";
import { createRedactor } from "../../../extensions/doctor/redact.ts";
import { workplace } from "../core/config/workplace.ts";

test("a colour code before a key does not save it from redaction, raw or quoted", async () => {
  const { host, project } = workplace({});
  const redact = createRedactor({ host, settings: await openSettings(host, project) });
  const coloured = "\x1b[1;31msk-ant-abcdefghijklmnop1234";
  expect([coloured, JSON.stringify(coloured)].map(redact)).toEqual(["[hidden]", '"\\u001b[1;31m[hidden]"']);
});
