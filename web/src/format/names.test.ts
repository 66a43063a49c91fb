import assert from "node:assert/strict";
import { test } from "node:test";
import { exactPattern, fitName, matchesSearch, moduleOf, readablePattern, sourceSpelling } from "./names";

const letters = (text: string) => [...text].length;

test("a name is shown as its source spells it", () => {
  assert.equal(sourceSpelling("from Dune__exe__Main.run < Stdlib__List.map"), "from Main.run < List.map");
  assert.equal(sourceSpelling("My_Stdlib__List.map"), "My_Stdlib__List.map");
});

test("a label loses its modules first, then its end, and never overflows", () => {
  const name = "Stdlib__Hashtbl.Make.replace";
  assert.deepEqual(
    [28, 27, 12, 5, 2].map((width) => fitName(name, width, letters)),
    [name, "…Make.replace", "…replace", "repl…", ""],
  );
  for (let width = 0; width < 30; width++)
    assert.ok(letters(fitName("Café.😀😀😀😀😀.(fun)", width, letters)) <= width);
});

test("an exact pattern matches its name alone, and reads as it", () => {
  for (const name of ["List.map", "M.(>>=).(fun)", "a|b", "[x]*\\"]) {
    const pattern = new RegExp(exactPattern(name));
    assert.ok(pattern.test(name));
    assert.ok(!pattern.test(`${name}2`));
    assert.equal(readablePattern(exactPattern(name)), name);
  }
  assert.equal(readablePattern("^List.*$"), "^List.*$");
});

test("a search ignores case, and the compiler's spelling of a library's modules", () => {
  assert.ok(matchesSearch("Stdlib__List.map", "stdlib.list"));
  assert.ok(matchesSearch("Stdlib__List.map", "__List"));
  assert.ok(!matchesSearch("Stdlib__List.map", "l.st"));
});

test("a module is all the capitalised parts before the last", () => {
  for (const [name, module] of [
    ["Stdlib__List.map", "Stdlib__List"],
    ["Login.create.(fun)", "Login"],
    ["Data.Map.insert", "Data.Map"],
    ["Data.Text.Internal.Text", "Data.Text.Internal"],
    ["containers-0.6.4.1:Data.Map.Internal.Bin", "containers-0.6.4.1:Data.Map.Internal"],
    ["Data.Function..", "Data.Function"],
    ["memcpy.part.0", "memcpy"],
    ["THUNK", "THUNK"],
  ])
    assert.equal(moduleOf(name ?? ""), module);
});
