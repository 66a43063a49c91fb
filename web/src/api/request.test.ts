import assert from "node:assert/strict";
import { test } from "node:test";
import { answersOf, spellRequest } from "./request";

test("a request leaves out what is unset, and repeats a list's name", () => {
  assert.equal(
    spellRequest("top", { hide: ["b", "a"], focus: [], by: undefined, at: "", file: 1 }),
    "top?file=1&hide=b&hide=a",
  );
});

test("an exported page answers with less detail, but never for another selection", () => {
  const [whole, peak] = [{ warnings: ["whole"] }, { warnings: ["peak"] }];
  const findExported = answersOf({
    answers: { flame: whole, "flame?function=A.(f)%20g&at=peak": peak },
    ignored: { flame: "limit file=0 search node direction=callees" },
    left_out: [],
  });
  const find = (query: object) => findExported(spellRequest("flame", query));
  assert.equal(find({ file: 0, direction: "callees", limit: 7 }), whole);
  assert.equal(find({ file: 1 }), undefined);
  assert.equal(find({ direction: "callers" }), undefined);
  assert.equal(find({ node: 12, search: "x" }), whole);
  assert.equal(find({ at: "peak", function: "A.(f) g", node: 3 }), peak);
  assert.equal(find({ at: "end" }), undefined);
  assert.equal(find({ focus: "A" }), undefined);
});
