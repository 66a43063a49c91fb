// The manual's links lead somewhere, and the README lists every page.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "../support/files.mjs";

const pages = readdirSync(join(root, "docs")).flatMap((name) => (name.endsWith(".md") ? [`docs/${name}`] : []));
const prose = (page) => readFileSync(join(root, page), "utf8").replace(/^```.*?^```/gms, "");
const links = (page) => [...prose(page).matchAll(/\]\(([^):]+)\)/g)].map((match) => match[1]);

function anchors(page) {
  const headings = [...prose(page).matchAll(/^#+ (.*)/gm)].map((match) => match[1].toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(root, target)) && (!anchor || anchors(target).includes(anchor));
}

test("every link of the manual leads to a file and a heading", () => {
  const all = ["README.md", ...pages].flatMap((page) => links(page).map((link) => [page, link]));
  assert.ok(all.length > pages.length);
  assert.deepEqual(
    all.filter(([page, link]) => !leadsSomewhere(page, link)),
    [],
  );
});

test("the README lists every page", () => {
  const listed = links("README.md");
  assert.deepEqual(
    pages.filter((page) => !listed.includes(page)),
    [],
  );
});
