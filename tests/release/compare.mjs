// What it means for today's answer to agree with a release's, and the account of the corrections that were needed.
import assert from "node:assert/strict";
import { corpus } from "../support/command.mjs";
import { corrections } from "./corrections.mjs";

const SHOWN_CASES = 12;
const SHOWN_DIFFERENCES = 3;

/** HOLDFAST_CASES narrows a run to the cases whose label matches. */
const wanted = process.env.HOLDFAST_CASES ? new RegExp(process.env.HOLDFAST_CASES) : undefined;
export const isWanted = (label) => !wanted || wanted.test(label);

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** The places where `today` has lost or changed something of `old`, as { at, old, today }. Objects may gain keys. */
export function differences(old, today, at = "") {
  if (isObject(old) && isObject(today)) {
    return Object.keys(old).flatMap((key) => differences(old[key], today[key], at ? `${at}.${key}` : key));
  }
  if (Array.isArray(old) && Array.isArray(today) && old.length === today.length) {
    return old.flatMap((item, index) => differences(item, today[index], `${at}[${index}]`));
  }
  return old === today ? [] : [{ at, old, today }];
}

function describe({ at, old, today }) {
  const shown = (value) => `${Array.isArray(value) ? `${value.length} of ` : ""}${JSON.stringify(value)}`.slice(0, 240);
  if (typeof old !== "string" || typeof today !== "string") {
    return `  ${at}\n    release: ${shown(old)}\n    today:   ${shown(today)}`;
  }
  const [oldLines, lines] = [old.split("\n"), today.split("\n")];
  const first = [...oldLines, undefined].findIndex((line, index) => line !== lines[index]);
  return `  ${at}, line ${first + 1}\n    release: ${shown(oldLines[first])}\n    today:   ${shown(lines[first])}`;
}

/** Compares the cases of one part of the tests with one release. */
export class Comparison {
  #corrections;
  #used = new Set();
  #failures = [];
  #count = 0;

  constructor(release, part, listed = corrections) {
    this.#corrections = listed.filter((entry) => entry.releases.includes(release.commit) && entry.part === part);
  }

  #isCorrected(label, { at, old, today }) {
    const candidates = this.#corrections.filter((entry) => entry.cases.test(label) && entry.at.test(at));
    const correction = candidates.find((entry) => !entry.holds || entry.holds(old, today));
    this.#used.add(correction);
    return correction !== undefined;
  }

  add(label, old, today) {
    this.#count++;
    const left = differences(old, today).filter((difference) => !this.#isCorrected(label, difference));
    if (left.length > 0) this.#failures.push([label, ...left.slice(0, SHOWN_DIFFERENCES).map(describe)].join("\n"));
  }

  /** Fails on any difference that is not listed, and after a whole run on any listed one that did not occur. */
  finish(context) {
    context.diagnostic(`${this.#count} cases`);
    const shown = this.#failures.slice(0, SHOWN_CASES).join("\n");
    assert.ok(this.#failures.length === 0, `${this.#failures.length} of ${this.#count} cases differ:\n${shown}`);
    if (wanted) return;

    assert.ok(this.#count > 0, "nothing was compared");
    const mustOccur = (entry) => !entry.varies && (corpus || !entry.needsCorpus);
    const stale = this.#corrections.filter((entry) => !this.#used.has(entry) && mustOccur(entry));
    const reasons = stale.map((entry) => entry.reason).join("\n");
    assert.ok(stale.length === 0, `these corrections no longer differ from the release:\n${reasons}`);
  }
}
