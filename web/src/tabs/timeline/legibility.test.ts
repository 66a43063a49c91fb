import assert from "node:assert/strict";
import { test } from "node:test";
import { arrowOpacity, FADED_LENGTH, LABEL_EDGE, placeRowLabels, type Wish } from "./legibility";

const place = (...wishes: Wish[]) =>
  placeRowLabels(wishes, 500, (text) => 10 * text.length).map(({ text, x }) => [text, x]);

test("a label stays at the left edge until its room has left the screen", () => {
  assert.deepEqual(place({ from: 100, to: 300, text: "read" }), [["read", 100]]);
  assert.deepEqual(place({ from: -1e9, to: 300, text: "read" }), [["read", LABEL_EDGE]]);
  assert.deepEqual(place({ from: -1e9, to: 10, text: "read" }), []);
});

test("a label is cut to its room, and at the right edge", () => {
  assert.deepEqual(place({ from: 100, to: 160, text: "connection" }), [["conn…", 100]]);
  assert.deepEqual(place({ from: 450, to: Infinity, text: "connection" }), [["con…", 450]]);
});

test("a later label gives way to an earlier one", () => {
  const name = { from: 100, to: 400, text: "order" };
  const note = (from: number) => ({ from, to: Infinity, text: "sending" });
  assert.deepEqual(place(name, note(120)), [["order", 100]]);
  assert.deepEqual(place(name, note(50))[1], ["sen…", 50]);
  assert.deepEqual(place(name, note(200))[1], ["sending", 200]);
});

test("arrows fade with their length", () => {
  assert.deepEqual([0, FADED_LENGTH / 2, FADED_LENGTH, 1e9].map(arrowOpacity), [1, 0.5, 0, 0]);
});
