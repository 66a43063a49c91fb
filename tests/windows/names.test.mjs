// Names and types from build files, with holdfast.exe and holdfast-types.exe alone.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { assertSize, launchBrowser, readTable, withPage } from "../support/browser.mjs";
import { assertRefused, holdfastJson, holdfastText } from "../support/command.mjs";
import { compile, temporaryDirectory } from "../support/ocaml.mjs";
import { startView } from "../support/view.mjs";
import {
  installReader,
  recordOnWindows,
  WITHOUT_SYMBOLS,
  windowsCompilers,
  windowsPath,
  wine,
} from "../support/windows.mjs";

const sources = ["store.mli", "store.ml", "main.ml"].map((name) => `tests/record/names/${name}`);
const build = (compiler, flags = []) =>
  compile(compiler, { sources, packages: ["holdfast"], flags: ["-bin-annot", ...flags] });
const onPath = (folder) => ({ WINEPATH: windowsPath(folder) });
const EXACT = ["--rate", "1", "--snapshot", "exit"];

function assertTyped(file) {
  const blocks = (by, name) =>
    holdfastJson(["heap", file, "--by", by, "--limit", "all"]).rows.find((row) => row.name === name)?.blocks;
  assert.equal(blocks("root", "Store.twice (shadowed)"), 1);
  assert.equal(blocks("type", "Store.session"), 1000);
  assert.equal(blocks("type", "Main.secret"), 200);
}

for (const compiler of windowsCompilers) {
  describe(`OCaml ${compiler.version}`, () => {
    const program = build(compiler);
    const env = onPath(installReader(compiler, join(temporaryDirectory(), "opam bin é")));

    test("a program in a folder with blanks and accents gets its types, and inspect its fields and contents", () => {
      const folder = join(temporaryDirectory(), "my project é");
      cpSync(dirname(program), folder, { recursive: true, preserveTimestamps: true });
      const { file, stderr } = recordOnWindows(
        [windowsPath(join(folder, "program.exe"))],
        [...EXACT, "--contents"],
        0,
        env,
      );
      assert.doesNotMatch(stderr, /build files|holdfast-types/);
      assertTyped(file);
      const table = holdfastJson(["inspect", file, "Store.table"]);
      assert.equal(table.type, "(int, Store.session) Hashtbl.t");
      assert.match(table.entries[0].key, /^\d+$/);
      assert.match(holdfastText(["inspect", file, `@${table.entries[0].id}`]), /user .*"xxxx/);
    });

    test("so does a stripped one", () => {
      assertTyped(recordOnWindows([build(compiler, WITHOUT_SYMBOLS.stripped)], EXACT, 0, env).file);
    });

    test("the reader of the right switch is found, whichever is on PATH", () => {
      const root = temporaryDirectory();
      for (const each of windowsCompilers) installReader(each, join(root, each.version, "bin"));
      const other = windowsCompilers.find((each) => each !== compiler);
      const wrong = { ...onPath(join(root, other.version, "bin")), HOLDFAST_NAMES: "auto" };
      assertTyped(recordOnWindows([program], EXACT, 0, { ...wrong, OPAMROOT: windowsPath(root) }).file);
      assert.match(recordOnWindows([program], EXACT, 0, wrong).stderr, /put the holdfast-types\.exe of its own switch/);
    });

    test("without a reader it says what to install, and names can be added later", () => {
      const advice = /holdfast-types\.exe is not on PATH.*opam install holdfast/;
      const { file, stderr } = recordOnWindows([program], EXACT, 0, { HOLDFAST_NAMES: "auto" });
      assert.match(stderr, advice);
      // One in the current directory may be anyone's.
      assertRefused(["names", file], 1, advice, { cwd: installReader(compiler) });
      holdfastText(["names", file, "--build-dir", windowsPath(dirname(program))], { env });
      assertTyped(file);
    });

    test("OCaml's compiler goes from run to typed owners in the viewer", async (context) => {
      const ocamlc = compile(compiler, {
        sources: { "main.ml": "let () = exit (Maindriver.main Sys.argv Format.err_formatter)" },
        packages: ["holdfast"],
        flags: ["-I", "+compiler-libs", "ocamlcommon.cmxa", "ocamlbytecomp.cmxa"],
      });
      const source = join(temporaryDirectory(), "big.ml");
      const definition = (_, n) => `let f${n} l = List.map (fun (a, b) -> Printf.sprintf "%d %s" (a + ${n}) b) l\n`;
      writeFileSync(source, Array.from({ length: 150 }, definition).join(""));
      const args = ["-c", "-bin-annot", windowsPath(source)];
      const output = () => readFileSync(source.replace(/ml$/, "cmo"));
      assert.equal(wine(ocamlc, args).status, 0);
      const expected = output();

      const { file } = recordOnWindows([ocamlc, ...args], ["--snapshot", "Cmt_format.save_cmt"], 0, env);
      assert.deepEqual(output(), expected);
      const { owners } = holdfastJson(["explain", file]);
      const saved = owners.find(({ name }) => name === "Cmt_format.saved_types");
      assert.match(saved.what, /Cmt_format\.binary_part/);

      const [browser, view] = await Promise.all([launchBrowser(), startView([file])]);
      context.after(() => Promise.all([browser.close(), view.stop()]));
      await withPage(browser, `${view.url}#heap?${new URLSearchParams({ owner: saved.selector })}`, async (page) => {
        assertSize((await readTable(page, "Owners")).rows.find(({ name }) => name === saved.name).Owns, saved.bytes);
        assert.ok((await page.getByLabel("Owner", { exact: true }).textContent()).includes(saved.what));
        await page.getByRole("link", { name: "By type" }).click();
        assert.ok((await readTable(page, "Heap")).rows.some(({ name }) => name === "Typedtree.expression_desc"));
      });
    });
  });
}
