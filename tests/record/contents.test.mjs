// --contents: which values a snapshot keeps, and that they go nowhere else.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { assertRefused, fixture, holdfast, holdfastJson, holdfastText, spawnHoldfast } from "../support/command.mjs";
import { blocksOf, CONTENTS, chunksOf } from "../support/contents.mjs";
import { compile, compilers, placeSources, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { follow, until } from "../support/outside.mjs";
import { exportedAnswers, startView } from "../support/view.mjs";
import { info, record, runAlone } from "./recording/support.mjs";

// So that a mode is private only if holdfast made it so.
process.umask(0);

const NOTICE = /it has contents, which may be secret/;
const [PRIVATE, SHARED] = [0o600, 0o666];
const CLOSURE_TAG = 247;

const sourceOf = (name) => readFileSync(join(root, "tests/record/contents", name), "utf8");
const modeOf = (path) => statSync(path).mode & 0o777;
const modesIn = (directory) => readdirSync(directory).map((name) => [name, modeOf(join(directory, name))]);
const newFile = (name = "out.holdfast") => join(temporaryDirectory(), name);

/** As values.ml prints it. */
function describeValue(value) {
  if (typeof value !== "object") return `${value ?? "?"}`;
  if (value.data) return `${value.kind}:${value.length}:${value.data.toString("hex")}`;
  if (value.tag === CLOSURE_TAG) return ["closure", ...value.fields.flat().map(describeValue)].join(" ");
  const fields = Array.from({ length: Math.min(value.words, 256) }, (_, index) => describeValue(value.fields[index]));
  return `(${[`${value.tag}/${value.words}`, ...fields].join(" ")})`;
}

function assertValues(file, stdout) {
  const blocks = blocksOf(file);
  const values = [];
  const list = blocks.find(({ fields }) => fields[0]?.data?.toString() === "the values");
  for (let cell = list.fields[1]; cell !== 0n; cell = cell.fields[1]) values.unshift(cell.fields[0]);
  assert.deepEqual(values.map(describeValue), stdout.slice(0, stdout.indexOf("\nready\n")).split("\n"));

  const literals = blocks.flatMap(({ fields }) => fields.filter((field) => `${field.data}` === "crawler-bot"));
  assert.ok(literals.length > 1 && literals[0].isStatic);
  assert.equal(new Set(literals).size, 1);
  assert.ok(blocks.every(({ fields }) => fields.slice(256).every((field) => field.fields && !field.isStatic)));
}

function varint(number) {
  return number < 0x80n ? [Number(number)] : [Number(number & 0x7fn) | 0x80, ...varint(number >> 7n)];
}

const PIN = 7316492058813n;
const word = (number) => Buffer.from(BigInt64Array.of(number).buffer);

/** The forms that each could take. */
const SECRETS = {
  heap: ["heap-secret"],
  static: ["static-secret"],
  int: [`${PIN}`, word(PIN), word(2n * PIN + 1n), Buffer.from(varint(PIN)), Buffer.from(varint(2n * PIN))],
  float: ["48151.62", Buffer.from(Float64Array.of(48151 + 0.62342).buffer)],
};
const ALL_SECRETS = Object.keys(SECRETS);

/** Those that are anywhere in a directory. */
function secretsIn(directory) {
  const paths = readdirSync(directory, { recursive: true }).map((name) => join(directory, name));
  const files = paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path));
  assert.ok(files.length > 0);
  const plain = files.map((bytes) => (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes));
  return ALL_SECRETS.filter((name) => SECRETS[name].some((form) => plain.some((bytes) => bytes.includes(form))));
}

/** Gives a directory with every export, and whatever the command cached. */
function exportAll(file) {
  const directory = temporaryDirectory();
  const listing = holdfastText(["export", "--help"]).split("\n\n")[2];
  const formats = [...listing.matchAll(/^ {2}(\w+) /gm)].map((match) => match[1]);
  assert.ok(["html", "heapsnapshot", "holdfast"].every((format) => formats.includes(format)));
  const options = { env: { XDG_CACHE_HOME: join(directory, "cache"), HOLDFAST_INDEX_BLOCKS: "1" } };
  for (const flags of [...formats.map((format) => [format]), ["csv", "--retained"], ["pprof", "--retained"]]) {
    holdfastText(["export", file, "--to", ...flags, "-o", join(directory, flags.join(""))], options);
  }
  return directory;
}

function takeFromOutside(pid, program, flags) {
  const core = newFile("core");
  runTool("gdb", ["-nx", "-batch", "-readnever", "-iex", "set auto-solib-add off", "-p", pid, "-ex", `gcore ${core}`]);
  return [
    ["--pid", pid, "--wait", "120s"],
    ["--core", core, "--exe", program],
  ].map((target) => {
    const file = newFile();
    holdfastText(["snapshot", "-q", "-o", file, ...target, ...flags]);
    return file;
  });
}

for (const compiler of compilers) {
  describe(`OCaml ${compiler.version}`, () => {
    const secrets = compile(compiler, {
      sources: ["tests/record/contents/secrets.ml"],
      packages: ["unix", "holdfast"],
    });

    function recordSecrets(steps, flags, options) {
      const result = record([secrets, ...steps], flags, options);
      assert.deepEqual([result.status, result.stdout], [0, "done\n"], result.stderr);
      return result;
    }

    test("values are those that Obj sees: in a run, a process and a core", async (context) => {
      const sources = {
        "values_stubs.c": sourceOf("values_stubs.c"),
        "registry.ml": 'let held : Obj.t list ref = ref []\nlet name = "registry"',
        "values.ml": sourceOf("values.ml"),
      };
      const program = compile(compiler, { sources, packages: ["dynlink"], flags: ["-ccopt", "-Wl,-E"] });
      const cwd = join(program, "..");
      placeSources({ "plugin.ml": 'let () = Registry.held := [ Obj.repr ("in a plugin", 1.5) ]' }, cwd);
      compiler.run("ocamlopt", ["-shared", "plugin.ml", "-o", "plugin.cmxs"], { cwd });
      const plugin = join(cwd, "plugin.cmxs");

      const { file, stdout } = record([program, "1", plugin], ["--contents", "--snapshot", "exit"], { input: "\n" });
      assertValues(file, stdout);

      const child = follow(context, spawn(program, ["2", plugin]));
      await until(() => child.stdout.endsWith("ready\n"));
      for (const taken of takeFromOutside(`${child.pid}`, program, ["--contents"])) {
        assertValues(taken, child.stdout);
        assert.deepEqual(modesIn(join(taken, "..")), [["out.holdfast", PRIVATE]]);
      }
      await child.finish();
    });

    test("without the flag no secret reaches a recording, a snapshot from outside or an export", async (context) => {
      const { file, directory, stderr } = recordSecrets(["snapshot"], ["--rate", "1", "--timeline"]);
      assert.deepEqual([secretsIn(directory), secretsIn(exportAll(file)), modeOf(file), stderr], [[], [], SHARED, ""]);
      assert.deepEqual([info(file).has_contents, info(file).warnings], [undefined, []]);

      const child = follow(context, spawn(secrets, ["wait"]));
      await until(() => child.stdout.endsWith("\n"));
      for (const taken of takeFromOutside(`${child.pid}`, secrets, [])) {
        assert.deepEqual([secretsIn(join(taken, "..")), modeOf(taken)], [[], SHARED]);
      }
      await child.finish();
    });

    test("with the flag they are in the recording, and in no export", () => {
      const { file, directory } = recordSecrets(["snapshot"], ["--contents", "--rate", "1", "--timeline"]);
      assert.deepEqual([secretsIn(directory), modesIn(directory)], [ALL_SECRETS, [["out.holdfast", PRIVATE]]]);
      const exports = exportAll(file);
      assert.deepEqual(secretsIn(exports), []);

      const copy = join(exports, "holdfast");
      const others = chunksOf(file).filter(({ type }) => type !== CONTENTS);
      assert.ok(readFileSync(copy).equals(Buffer.concat(others.map(({ bytes }) => bytes))));
      assert.deepEqual([info(copy).warnings, info(copy).snapshots.length], [[], info(file).snapshots.length]);
    });

    test("the variable and the library's function choose as the flag does", () => {
      for (const [steps, variables, isKept] of [
        [["snapshot"], { HOLDFAST: "out.holdfast", HOLDFAST_CONTENTS: "1" }, true],
        [["snapshot"], { HOLDFAST: "out.holdfast", HOLDFAST_CONTENTS: "0" }, false],
        [["keep"], { HOLDFAST: "out.holdfast" }, true],
        [["keep", "start"], {}, true],
        [["withhold", "start"], { HOLDFAST_CONTENTS: "1" }, false],
      ]) {
        const { directory, stderr } = runAlone([secrets, ...steps], variables);
        assert.deepEqual(
          [steps, stderr, secretsIn(directory), modesIn(directory)],
          [steps, "", isKept ? ALL_SECRETS : [], [["out.holdfast", isKept ? PRIVATE : SHARED]]],
        );
      }
    });

    if (compiler !== compilers.at(-1)) return;

    test("rotated parts, an output that was there and a file that gains names are private", () => {
      const flags = ["--contents", "--rate", "1", "--max-size", "1MB", "--cpu"];
      const rotated = recordSecrets(["snapshot", "churn", "snapshot"], flags);
      assert.deepEqual(modesIn(rotated.directory), [
        ["out.holdfast", PRIVATE],
        ["out.older.holdfast", PRIVATE],
      ]);
      assert.equal(info(join(rotated.directory, "out.older.holdfast")).continued, true);
      assert.deepEqual(secretsIn(rotated.directory), ALL_SECRETS);

      const cwd = temporaryDirectory();
      writeFileSync(join(cwd, "out.holdfast"), "");
      const { file } = recordSecrets([], ["--contents"], { cwd });
      assert.equal(modeOf(file), PRIVATE);
      const named = holdfast(["names", file], { env: compiler.envWithTypeReader });
      assert.deepEqual([named.status, NOTICE.test(named.stderr), modeOf(file)], [0, true, PRIVATE]);

      recordSecrets([], [], { cwd });
      assert.deepEqual(modesIn(cwd), [
        ["out.1.holdfast", PRIVATE],
        ["out.holdfast", SHARED],
      ]);
    });

    test("the peak is private beside the recording, and so is the recording that takes it from a killed program", async (context) => {
      const cwd = temporaryDirectory();
      const run = spawnHoldfast(["run", "-q", "-o", "out.holdfast", "--", secrets, "keep", "grow", "wait"], { cwd });
      const closed = once(run, "close");
      const child = follow(context, run);
      const sideFiles = () => readdirSync(cwd).map((name) => name.split(".").at(-1));
      await until(() => child.stdout.endsWith("\n") && sideFiles().sort().join() === "holdfast,peak");
      assert.deepEqual(
        modesIn(cwd).map(([, mode]) => mode),
        [PRIVATE, PRIVATE],
      );
      process.kill(Number(child.stdout), "SIGKILL");
      await closed;
      assert.deepEqual([modesIn(cwd), secretsIn(cwd)], [[["out.holdfast", PRIVATE]], ALL_SECRETS]);
    });

    test("a file says that it has contents wherever it is opened", async () => {
      const { file } = recordSecrets(["snapshot"], ["--contents", "--rate", "1"]);
      assert.match(holdfast(["run", "--contents", "-o", newFile(), "--", secrets]).stderr, NOTICE);
      for (const command of ["info", "explain", "heap", "top", "waste", "dump"]) {
        assert.match(holdfast([command, file]).stderr, NOTICE, command);
        assert.match(holdfastJson([command, file]).warnings[0], NOTICE, command);
      }
      assert.match(holdfastText(["info", file]), /^.*, with contents\n/);
      assert.ok(info(file).has_contents && info(file).snapshots.every((snapshot) => snapshot.has_contents));

      const view = await startView([file]);
      assert.match((await view.api("info")).warnings[0], NOTICE);
      await view.stop();

      for (const [flags, mode, isLeftOut] of [
        [[], SHARED, true],
        [["--contents"], PRIVATE, false],
      ]) {
        const page = newFile("page.html");
        writeFileSync(page, "an earlier export");
        assert.match(holdfast(["export", file, "--to", "html", "-o", page, ...flags]).stderr, NOTICE);
        const { answers, left_out: leftOut } = exportedAnswers(readFileSync(page, "utf8"));
        assert.match(`${Object.values(answers).flatMap(({ warnings }) => warnings)}`, NOTICE);
        assert.deepEqual([modeOf(page), /this page has none of them/.test(`${leftOut}`)], [mode, isLeftOut]);
        assert.equal(secretsIn(join(page, "..")).includes("heap"), !isLeftOut);
      }
    });

    test("a copy leaves out damaged bytes, which may be contents", () => {
      const { file } = recordSecrets([], ["--contents"]);
      const contents = chunksOf(file).find(({ type }) => type === CONTENTS);
      const whole = readFileSync(file);
      const unknown = Buffer.from(whole).fill(0, contents.offset, contents.offset + 8);
      for (const damaged of [unknown, whole.subarray(0, contents.offset + contents.bytes.length - 1)]) {
        writeFileSync(file, damaged);
        assert.deepEqual(secretsIn(join(file, "..")), ALL_SECRETS);
        const copy = newFile();
        assert.match(holdfast(["export", file, "--to", "holdfast", "-o", copy]).stderr, /chunk at byte \d+/);
        assert.deepEqual(secretsIn(join(copy, "..")), []);
      }
      assert.match(holdfast(["info", file]).stderr, NOTICE);
    });

    test("what has no contents to give or to leave out is refused", () => {
      const { file } = recordSecrets([], []);
      const output = ["-o", newFile()];
      assertRefused(["export", file, "--to", "html", "--contents", ...output], 1, /it has no contents/);
      assertRefused(["export", file, "--to", "csv", "--contents", ...output], 2, /does not take --contents/);
      assertRefused(["export", file, "--to", "holdfast", "-o", file], 2, /would replace the input/);
      const trace = fixture("memtrace", "rate1-5.3.ctf");
      assertRefused(["export", trace, "--to", "holdfast", ...output], 1, /no holdfast recording/);
      assert.deepEqual(readdirSync(join(output[1], "..")), []);
    });
  });
}
