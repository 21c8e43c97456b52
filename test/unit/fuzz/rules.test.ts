import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decide } from "../../../extensions/permissions/policy/decide.ts";
import { parseRules, splitRuleList } from "../../../extensions/permissions/policy/rules.ts";
import { createWorld } from "../permissions/policy/world.ts";
import { holds, textOf } from "./holds.ts";

const { policy, request } = createWorld();
const origin = { source: "settings.json", anchor: "/" };
const junk = textOf("Bash", "Read", "WebFetch", "Agent", "mcp__a", "domain:", ..."()*:!\\,\"' \n/~é{[");

test("no rule is dropped in silence, and a faulty one never allows", () =>
  holds(
    fc.property(fc.constantFrom("allow", "ask", "deny"), junk, (verdict, text) => {
      const { rules, problems } = parseRules(verdict, [text], origin);
      if (problems.length === 0) expect(rules).toHaveLength(1);
      else if (verdict === "allow") expect(rules).toEqual([]);
      else if (/^\s*\w/.test(text)) expect(rules).toMatchObject([{ target: { kind: "malformed" } }]);
    }),
  ));

test("a flag's list splits back into its rules", () => {
  const rule = fc
    .tuple(fc.constantFrom("Bash", "Read"), textOf("a", " ", ",", "\n", "(b, c)", "\\(", "\\)", '""', "C:\\x", ":*"))
    .map(([tool, specifier]) => (specifier ? `${tool}(${specifier})` : tool));
  return holds(
    fc.property(fc.array(rule), fc.constantFrom(",", " ", ", ", "\n"), (rules, gap) => {
      expect(splitRuleList([rules.join(gap)])).toEqual(rules);
    }),
  );
});

test("a deny rule that spells out a file covers it, and spares its neighbour", () => {
  const name = textOf(..."ab. ,()#+@$^|'-é日").map((middle) => `x${middle}y`);
  return holds(
    fc.property(name, fc.constantFrom("", "./", "/", "src/"), (file, folder) => {
      const rules = policy({ deny: [`Read(${folder}${file})`] });
      const verdictOn = (path: string) =>
        decide(request(`@read ${folder === "src/" ? folder : ""}${path}`), rules).verdict;
      expect([verdictOn(file), verdictOn(`${file}z`)]).toEqual(["deny", "allow"]);
    }),
  );
});

test("a domain's rule covers each spelling of that host, and no host that only contains it", () =>
  holds(
    fc.property(fc.domain(), fc.boolean(), fc.constantFrom("", ".", ":8443"), (domain, isUpper, end) => {
      const rules = policy({ allow: [`WebFetch(domain:${domain})`] });
      const verdictOn = (host: string) => decide(request(`@web_fetch https://${host}/`), rules).verdict;
      expect(verdictOn((isUpper ? domain.toUpperCase() : domain) + end)).toBe("allow");
      for (const other of [`x${domain}`, `${domain}.invalid`, `${domain}@a.invalid`, `a.invalid/${domain}`]) {
        expect(verdictOn(other), other).not.toBe("allow");
      }
    }),
  ));
