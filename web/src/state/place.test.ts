import assert from "node:assert/strict";
import { test } from "node:test";
import { activeFilters, filtersOf, withPattern } from "./filters";
import { formatPlace, oneOf, parsePlace, wholeNumber, withChanges } from "./place";

test("any text survives the URL", () => {
  const place = { tab: "heap", settings: { pattern: "^a\\.b?c&d=#e+ %é\n<script>$", at: "tick#2" } };
  assert.deepEqual(parsePlace(new URL(formatPlace(place), "http://localhost").hash), place);
  assert.deepEqual(parsePlace(""), { tab: "", settings: {} });
});

test("empty changes remove settings, but zero does not", () => {
  const place = withChanges(parsePlace("#t?a=1&b=2&c=3"), { a: undefined, b: "", node: 0 });
  assert.equal(formatPlace(place), "#t?c=3&node=0");
});

test("settings that were edited by hand fall back", () => {
  assert.equal(oneOf("nonsense", [{ id: "first" }, { id: "second" }]).id, "first");
  assert.deepEqual(["7", "-1", "1e3", "", undefined].map(wholeNumber), [7, undefined, undefined, undefined, undefined]);
});

test("patterns accumulate, and each filter's removal takes out that one alone", () => {
  let place = parsePlace("#t?allocated=1500ms..peak&size=1kB..&heap=minor,external&view=table");
  for (const pattern of ["^A\\.f$", "B", "B"])
    place = withChanges(place, withPattern(place.settings, "focus", pattern));
  assert.deepEqual(filtersOf(place.settings).focus, ["^A\\.f$", "B"]);

  const filters = activeFilters(place.settings);
  const texts = filters.map(({ text }) => text);
  assert.deepEqual(texts, [
    "Inside A.f",
    "Inside B",
    "Allocated from 1.50 s to peak",
    "Size from 1kB",
    "Minor heap or Outside the heap",
  ]);
  for (const { text, removal } of filters) {
    const left = activeFilters(withChanges(place, removal).settings).map((filter) => filter.text);
    assert.deepEqual(
      left,
      texts.filter((other) => other !== text),
    );
  }
});
