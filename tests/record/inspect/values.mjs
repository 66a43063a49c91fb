// Seeded OCaml types, and expressions of them.
const DEPTH = 3;
const VALUES_OF_A_TYPE = 4;

function generator(seed) {
  let state = seed;
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  const pick = (choices) => choices[below(choices.length)];
  const several = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, (_, at) => make(at));
  const declarations = [];

  const byte = () => `\\${String(below(128)).padStart(3, "0")}`.replace(/\\12[35]/, "é");
  const text = () => `"${several(0, 12, () => pick([byte, () => pick([..."abc xyz", "é", "日"])])()).join("")}"`;
  const integer = (suffix) => `(${pick(["", "-"])}${below(pick([3, 1000, 2 ** 30]))}${suffix})`;
  const float = () =>
    pick([
      () => pick(["nan", "infinity", "neg_infinity", "(-0.)", "1e100", "0.1", "max_float", "5e-324", "1e15"]),
      () => integer("."),
      () => `(${(below(2e6) - 1e6) / 7}e${below(40) - 20})`,
    ])();
  const simple = (name, make) => ({ name, make });
  const leaves = [
    simple("int", () => pick([integer(""), integer(""), "max_int", "min_int"])),
    simple("char", () => `'\\${String(below(256)).padStart(3, "0")}'`),
    simple("bool", () => pick(["true", "false"])),
    simple("unit", () => "()"),
    simple("string", text),
    simple("bytes", () => `(Bytes.of_string ${text()})`),
    simple("float", float),
    simple("int32", () => integer("l")),
    simple("int64", () => pick([integer("L"), "Int64.min_int"])),
    simple("nativeint", () => integer("n")),
  ];

  function declare(body) {
    const name = `t${declarations.length}`;
    declarations.push(`type ${name} = ${body(name)}`);
    return name;
  }
  const fields = (types, name) => `{ ${types.map((type, at) => `${name}_${at} : ${type.name}`).join("; ")} }`;
  const filled = (types, name) => `{ ${types.map((type, at) => `${name}_${at} = ${type.make()}`).join("; ")} }`;
  const tuple = (types) => `(${types.map((type) => type.make()).join(", ")})`;
  const product = (types) => types.map((type) => type.name).join(" * ");

  function record(types) {
    const name = declare((own) => fields(types, own));
    return simple(name, () => filled(types, name));
  }
  function variant(inner) {
    const cases = several(1, 5, () => ({ types: several(0, 3, inner), isInline: below(3) === 0 }));
    const after = ({ types, isInline }, name, asRecord, asTuple) =>
      types.length === 0 ? "" : isInline ? asRecord(types, name) : asTuple(types);
    const of = (show) => (types, name) => ` of ${show(types, name)}`;
    const name = declare((own) =>
      cases.map((each, at) => `C${at}${own}${after(each, own, of(fields), of(product))}`).join(" | "),
    );
    return simple(name, (at = below(cases.length)) => `(C${at}${name} ${after(cases[at], name, filled, tuple)})`);
  }
  function tags(inner) {
    const cases = several(1, 4, () => (below(3) === 0 ? undefined : inner()));
    const row = `[ ${cases.map((type, at) => `\`Tag${at}${type ? ` of ${type.name}` : ""}`).join(" | ")} ]`;
    const name = below(2) === 0 ? row : declare(() => row);
    return simple(name, (at = below(cases.length)) => `(\`Tag${at} ${cases[at]?.make() ?? ""})`);
  }
  function tree(item) {
    const name = declare((own) => `Leaf${own} | Fork${own} of ${own} * ${item.name} * ${own}`);
    const make = (depth = below(3)) =>
      depth === 0 ? `Leaf${name}` : `(Fork${name} (${make(depth - 1)}, ${item.make()}, ${make(below(depth))}))`;
    return simple(name, make);
  }

  function type(depth) {
    if (depth === 0 || below(5) === 0) return pick(leaves);
    const inner = () => type(depth - 1);
    const applied = (name, make, item = inner()) => simple(`${item.name} ${name}`, () => make(item.make));
    return pick([
      () => applied("list", (make) => `[${several(0, 3, () => make()).join("; ")}]`),
      () => applied("array", (make) => `[|${several(0, 3, () => make()).join("; ")}|]`),
      () => applied("option", (make) => (below(4) === 0 ? "None" : `(Some ${make()})`)),
      () => applied("ref", (make) => `(ref ${make()})`),
      () => applied("Lazy.t", (make) => `(Lazy.from_val ${make()})`),
      (types = several(2, 4, inner)) => simple(`(${product(types)})`, () => tuple(types)),
      () => record(several(1, 4, inner)),
      () => record(several(1, 3, () => simple("float", float))),
      () => variant(inner),
      () => tags(inner),
      () => tree(inner()),
    ])();
  }
  return { type, declarations };
}

/** Gives { declarations, bindings }: source text, and a { name, type, expression } for each of `count` lists. */
export function seededValues(seed, count) {
  const { type, declarations } = generator(seed);
  const bindings = Array.from({ length: count }, (_, index) => {
    const { name, make } = type(DEPTH);
    const items = Array.from({ length: VALUES_OF_A_TYPE }, () => make());
    return { name: `v${index}`, type: `${name} list`, expression: `[${items.join("; ")}]` };
  });
  return { declarations: declarations.join("\n"), bindings };
}
