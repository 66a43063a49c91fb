// `holdfast pdb` on ocamllex for Windows, beside objdump, which also decodes every instruction.
import { Compiler } from "../tests/support/ocaml.mjs";
import { bestOf, holdfastBinary, printResults, temporaryDirectory } from "./measure.mjs";

const rows = ["4.14", "5.3"].flatMap((version) => {
  const program = new Compiler(version, "windows-ocaml").tool("ocamllex.exe");
  const ours = bestOf(5, holdfastBinary, ["pdb", program, "-o", temporaryDirectory()]);
  const peer = bestOf(3, "x86_64-w64-mingw32-objdump", ["--disassemble", program]);
  return [
    { name: `OCaml ${version} / objdump --disassemble`, ours: ours.cpuSeconds, peer: peer.cpuSeconds },
    { name: "its memory / the same", ours: ours.peakBytes, peer: peer.peakBytes, unit: "bytes" },
  ];
});

printResults("A PDB and unwind data for ocamllex", rows);
