// Eio's events, recorded live. No registry has Eio itself, so the program writes them by their names and layouts.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { ctfEvents, exportCtf } from "../support/ctf.mjs";
import { compile, compilerFor, temporaryDirectory } from "../support/ocaml.mjs";

const source = `
  open Runtime_events
  type User.tag += Any
  let raw = Type.register ~decode:(fun _ _ -> "")
    ~encode:(fun buffer text -> Bytes.blit_string text 0 buffer 0 (String.length text); String.length text)
  let event kind name = User.write (User.register ("eio." ^ name) Any kind)
  let id number = String.init 8 (fun byte -> if byte = 0 then Char.chr number else '\\000')
  let create_cc = event raw "create_cc" and create_fiber = event raw "create_fiber" and create_obj = event raw "create_obj"
  let name = event raw "name" and suspend = event raw "suspend_fiber" and enter_span = event raw "enter_span"
  let fiber = event Type.int "fiber" and exit_fiber = event Type.int "exit_fiber" and exit_span = event Type.unit "exit_span"
  let try_get = event Type.int "try_get" and get = event Type.int "get" and put = event Type.int "put"
  let () =
    create_cc (id 0 ^ "\\003"); create_fiber (id 1 ^ id 0); create_fiber (id 2 ^ id 0);
    fiber 1; create_obj (id 3 ^ "\\015"); name (id 3 ^ "answer"); suspend "Promise.await"; try_get 3;
    fiber 2; enter_span "compute"; exit_span (); put 3; exit_fiber 2;
    fiber 1; get 3`;

test("fibers, spans and promise edges reach the timeline of an unmodified program", () => {
  const program = compile(compilerFor("5.3"), { sources: { "fibers.ml": source }, packages: ["runtime_events"] });
  const recording = join(temporaryDirectory(), "eio.holdfast");
  holdfastText(["run", "--quiet", "--timeline", "-o", recording, "--", program]);

  const events = ctfEvents(exportCtf(recording)).filter((event) => event.task >= 0 || event.other >= 0);
  assert.deepEqual(
    events.map(({ kind, task, other, name }) =>
      [kind, task, other, name].filter((field) => field !== undefined && field !== "").join(" "),
    ),
    [
      ...["create_object -1 0 switch", "create 0 1 fiber", "create 0 2 fiber"],
      ...["switch 1", "create_object 1 3 promise", "label 3 answer", "wait 1 -1 Promise.await", "wait 1 3"],
      ...["switch 2", "begin 2 compute", "end 2", "resolve 2 3", "resolve 2 2", "switch 1", "read 1 3"],
    ],
  );
  const { timeline } = holdfastJson(["info", recording]);
  assert.deepEqual([timeline.tasks, timeline.unresolved], [2, 1]);
});
