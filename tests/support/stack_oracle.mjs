// What the code of a Windows program allows its stacks to be, by objdump and the frame tables.
//
// A stack is a list of { address, pointer } from the innermost frame, as walkStacks gives it.
import { descriptorsOf, instructionsOf, symbolsOf } from "./pe.mjs";

const ANYWHERE = undefined;

export class StackOracle {
  #calls = new Map(); // by return address
  #jumps = new Map(); // the functions that each function jumps into
  #reaches = new Map();
  #handlers = new Set();
  #symbols;
  #frameBytes;

  /** The program must have its symbols. */
  constructor(path, compiler) {
    this.#symbols = symbolsOf(path);
    const functions = [...this.#symbols].filter(([name]) => /^\w/.test(name) && !/code_(begin|end)$/.test(name));
    this.names = new Map(functions.map(([name, address]) => [address, name]));
    this.#frameBytes = new Map(descriptorsOf(path, compiler).map(({ address, frameBytes }) => [address, frameBytes]));
    this.instructions = new Map(instructionsOf(path).map((instruction) => [instruction.address, instruction]));
    for (const instruction of this.instructions.values()) {
      const { text, owner, next, isOcaml, isRuntime } = instruction;
      if (text.startsWith("call")) this.#calls.set(next, instruction);
      if (/^(rex.W )?j/.test(text)) {
        if (!this.#jumps.has(owner)) this.#jumps.set(owner, new Set());
        this.#jumps.get(owner).add(this.#targetOf(text));
      }
      const handler = (isOcaml || isRuntime) && /^lea .*\(%rip\),%r1[013] +# (\w+)/.exec(text);
      if (handler) this.#handlers.add(Number.parseInt(handler[1], 16));
    }
  }

  #targetOf(text) {
    const imported = /<__caml_imp_(.*)>$/.exec(text);
    const direct = /^\w+ +([0-9a-f]+) </.exec(text);
    const address = imported ? this.#symbols.get(imported[1]) : Number.parseInt(direct?.[1], 16);
    return this.instructions.get(address)?.owner ?? ANYWHERE;
  }

  /** A C function that raises in OCaml 5 ends up in the runtime's assembly, in place of caml_c_call. */
  #mayLeadTo(called, { owner }) {
    if (!this.#reaches.has(called)) {
      const reached = new Set([called]);
      for (const from of reached) for (const to of this.#jumps.get(from) ?? []) reached.add(to);
      this.#reaches.set(called, reached);
    }
    const reached = this.#reaches.get(called);
    const raisesForC =
      /^caml_raise_ex/.test(this.names.get(owner)) &&
      [...reached].some((to) => /^caml_(c_call|call_gc)/.test(this.names.get(to)));
    return reached.has(ANYWHERE) || reached.has(owner) || raisesForC;
  }

  #placeOf(stack, index) {
    return (index > 0 && this.#calls.get(stack[index].address)) || this.instructions.get(stack[index].address);
  }

  /** The functions of the frames that lie in the program. */
  functions(stack) {
    return stack.flatMap((_, index) => this.names.get(this.#placeOf(stack, index)?.owner) ?? []);
  }

  /** Between the cutting of the stack and the jump to the handler, that is the second frame. */
  #isRaising(stack) {
    const top = this.#placeOf(stack, 0);
    const mayHaveCut = top?.isRuntime
      ? /^caml_(re)?raise/.test(this.names.get(top.owner))
      : /^(pop|jmp +\*%r11)/.test(top?.text);
    return mayHaveCut && this.#handlers.has(stack[1]?.address);
  }

  /**
   * Whether the stack depends on holdfast's data alone. Wine's dbghelp misreads an epilogue of C that ends in a jump,
   * and ___chkstk_ms has no unwind data. Nor can any data tell a handler from the return address of a raise just before.
   */
  isOurs(stack) {
    const top = stack.length > 0 && this.#placeOf(stack, 0);
    if (!top || (this.#isRaising(stack) && this.#calls.has(stack[1].address))) return false;
    return (
      top.isOcaml ||
      top.isRuntime ||
      !(/^(pop|(rex.W )?jmp)/.test(top.text) || /chkstk/.test(this.names.get(top.owner)))
    );
  }

  /** Why the stack cannot be true, or undefined. */
  faultOf(stack) {
    for (let index = this.#isRaising(stack) ? 2 : 1, first = index; index < stack.length; index++) {
      const { address, pointer } = stack[index];
      const callee = this.#placeOf(stack, index - 1);
      const call = this.#calls.get(address);
      const size = index > first && this.#frameBytes.get(stack[index - 1].address);
      if (size && pointer - stack[index - 1].pointer !== size) return `frame ${index - 1} has the wrong size`;
      if (!call && (this.instructions.has(address) || callee?.isOcaml || callee?.isRuntime))
        return `frame ${index} follows no call`;
      if (call && callee && !this.#mayLeadTo(this.#targetOf(call.text), callee))
        return `frame ${index} calls another function`;
    }
    return undefined;
  }

  describe(stack) {
    const top = stack.length > 0 && this.#placeOf(stack, 0);
    return `${this.faultOf(stack) ?? "cut short"}, at ${top?.address.toString(16)} ${top?.text}: ${this.functions(stack).slice(0, 20).join(" ")}`;
  }
}
