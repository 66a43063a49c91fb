// Small files in the formats whose real files are too large to mutate, or need tools that the tests lack.

const words = (...values) => Buffer.from(BigUint64Array.from(values, BigInt).buffer);

/** A word from fields, each given as [value, first bit]. */
const packed = (...fields) => words(fields.reduce((word, [value, bit]) => word | (BigInt(value) << BigInt(bit)), 0n));

const padded = (text) => Buffer.from(text.padEnd(Math.ceil(text.length / 8) * 8, "\0"));
const inline = (text) => 0x8000 | text.length;

/** FXT's records and arguments both start with their type and their length in words. */
function fxtRecord(type, fields, ...parts) {
  const body = Buffer.concat(parts);
  return Buffer.concat([packed([type, 0], [body.length / 8 + 1, 4], ...fields), body]);
}

const fxtArgument = (value) =>
  typeof value === "string" ? fxtRecord(6, [[inline(value), 32]], padded(value)) : fxtRecord(4, [], words(value));

/** With the category "eio", a trace as eio-trace writes them. */
export function fxtTrace(category) {
  const [INSTANT, COUNTER, BEGIN, END, COMPLETE] = [0, 1, 2, 3, 4];
  let time = 1000;
  function event(kind, thread, suffix, name, ...values) {
    const group = category + suffix;
    const fields = [kind, values.length, inline(group), inline(name)].map((value, at) => [value, [16, 20, 32, 48][at]]);
    time += 500;
    const end = kind === COMPLETE ? [words(time + 300)] : [];
    return fxtRecord(
      4,
      fields,
      words(time, 77, thread),
      padded(group),
      padded(name),
      ...values.map(fxtArgument),
      ...end,
    );
  }
  const wakeUp = (fiber) => fxtRecord(8, [[2, 60]], words(time, fiber));
  return Buffer.concat([
    words(0x0016547846040010n),
    fxtRecord(1, [], words(1e9)),
    fxtRecord(2, [[1 | (4 << 16), 16]], padded("name")),
    fxtRecord(3, [[1, 16]], words(77, 1)),
    event(BEGIN, 1, "", "cc", 1, 3, "switch"),
    event(INSTANT, 1, "", "create-fiber", 2, 1),
    wakeUp(2),
    fxtRecord(6, [[1 | (1 << 8), 16]], words(2)),
    event(BEGIN, 10, ".span", "work"),
    event(INSTANT, 10, "", "log", "hello"),
    event(BEGIN, 10, ".suspend", "read"),
    event(BEGIN, 1, "", "suspend-domain"),
    event(END, 1, "", "suspend-domain"),
    event(COMPLETE, 5, "", "minor"),
    event(COUNTER, 5, "", "words", 12),
    event(INSTANT, 5, "", "domain-spawn", 2),
    wakeUp(2),
    event(END, 10, ".span", "work"),
    event(INSTANT, 10, "", "error", 1, "Exit"),
    event(INSTANT, 10, "", "exit-fiber", 2),
    event(END, 1, "", "cc"),
  ]);
}

/** The starts of the first packets of a memtrace file. */
export function shortPackets(file) {
  const packets = [];
  for (let offset = 0; packets.length < 6 && offset < file.length; ) {
    const length = file.readUInt32LE(offset + 4) / 8;
    const packet = file.subarray(offset, offset + Math.min(length, packets.length < 2 ? 4000 : 500));
    packet.writeUInt32LE(packet.length * 8, 4);
    packets.push(packet);
    offset += length;
  }
  return Buffer.concat(packets);
}

/** The start of each of the first two rings of a Runtime_events file, in rings of 512 words. */
export function smallRings(file) {
  const [RINGS, RING_WORDS, DATA] = [2, 512, 96];
  const word = (offset) => Number(file.readBigUInt64LE(offset));
  const [headerBytes, , ringWords, headers, data, names] = [16, 24, 32, 40, 48, 56].map(word);
  const namesOffset = DATA + RINGS * RING_WORDS * 8;
  const small = Buffer.concat([words(1, RINGS, 16, RING_WORDS * 8, RING_WORDS, 64, DATA, namesOffset)], namesOffset);
  for (let ring = 0; ring < RINGS; ring++) {
    let used = 0;
    for (let next = word(headers + ring * headerBytes); next < word(headers + ring * headerBytes + 8); ) {
      const offset = data + (ring * ringWords + (next % ringWords)) * 8;
      const length = file.readUInt16LE(offset + 6) >> 6;
      if (used + length > RING_WORDS) break;
      file.copy(small, DATA + (ring * RING_WORDS + used) * 8, offset, offset + length * 8);
      used += length;
      next += length;
    }
    small.writeUInt32LE(used, 64 + ring * 16 + 8);
  }
  return Buffer.concat([small, file.subarray(names, names + 32 * 128)]);
}

/** An executable for pe.c, whose first symbol is a stack. Of its two functions, the first has unwind data. */
export function peFile() {
  const [BASE, CODE, OCAML, TABLE, STACK, SYMBOLS] = [0x10000, 0x80, 0xa0, 0xd0, 0xf0, 0x150];
  const file = Buffer.alloc(SYMBOLS + 4 * 18);
  const put = (offset, hex) => file.write(hex.replaceAll(" ", ""), offset, "hex");
  put(0, "4d5a");
  put(0x3c, "40000000 50450000 6486 0100 00000000 50010000 04000000");
  put(CODE, "55 4883ec08 e8f6ffffff 4883c408 5d c3");
  put(OCAML, "4883ec08 488b4308 4889e5 50 7405 e8edffffff 59 488d642408 ffe0 c3");
  put(TABLE, "80000000 90000000 dc000000 01050200 0502 0150");
  for (let slot = 0; slot < 9; slot++) file.writeUInt32LE(BASE + (slot < 6 ? CODE + 10 : OCAML + 19), STACK + 8 * slot);
  for (const [index, address] of [STACK, CODE + 5, CODE + 10, OCAML].entries()) {
    put(SYMBOLS + 18 * index, `${index ? "6d61696e00000000" : "0000000004000000"} 00000000 0100 2000 02 00`);
    file.writeUInt32LE(address, SYMBOLS + 18 * index + 8);
  }
  return Buffer.concat([file, Buffer.from("\x10\0\0\0stack_start\0"), Buffer.of(TABLE, 0, 1, 1)]);
}
