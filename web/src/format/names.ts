/* Names of code: splitting them, shortening them and searching them. */

/** "Stdlib__List" for "Stdlib__List.map", and "Data.Map" for "Data.Map.insert"; a name without a module is its own. */
export function moduleOf(name: string): string {
  return name.match(/^(?:[^ :]+:)?[A-Z][\w']*(?:\.[A-Z][\w']*)*(?=\..)/)?.[0] ?? name.split(".", 1)[0] ?? name;
}

/** Of OCaml's standard library or runtime, or a stand-in such as "<none>". */
export function isLibraryName(name: string): boolean {
  return /^(Stdlib|Camlinternal|Std_exit|caml_|<)/.test(name);
}

/** Text with its names as the source spells them: "List.map" for "Stdlib__List.map", "Main" for "Dune__exe__Main". */
export function sourceSpelling(text: string): string {
  return text.replace(/(?<=^|\s)(?:Stdlib__|Dune__exe__)/g, "");
}

/** The longest of: the name; its last parts, as in "…map"; the start of its last part, as in "ma…"; nothing. */
export function fitName(name: string, width: number, measure: (text: string) => number): string {
  if (measure(name) <= width) return name;
  const parts = name.split(/(?<=\w)\.(?=[A-Za-z_])/);
  for (let first = 1; first < parts.length; first++) {
    const tail = `…${parts.slice(first).join(".")}`;
    if (measure(tail) <= width) return tail;
  }
  return fitStart(parts.at(-1) ?? name, width, measure);
}

/** The text, or as much of its start as fits before an ellipsis, unless that is a single letter. */
export function fitStart(text: string, width: number, measure: (text: string) => number): string {
  if (measure(text) <= width) return text;
  const letters = [...text];
  const cut = (count: number) => `${letters.slice(0, count).join("")}…`;
  let fits = 0;
  let overflows = letters.length;
  while (overflows - fits > 1) {
    const middle = (fits + overflows) >> 1;
    if (measure(cut(middle)) <= width) fits = middle;
    else overflows = middle;
  }
  return fits < 2 ? "" : cut(fits);
}

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** A pattern that matches this name and no other. */
export function exactPattern(name: string): string {
  return `^${escapePattern(name)}$`;
}

/** The reverse of `exactPattern` where there is one, for showing a pattern to a reader. */
export function readablePattern(pattern: string): string {
  const name = pattern.slice(1, -1).replace(/\\(.)/g, "$1");
  return exactPattern(name) === pattern ? name : pattern;
}

/** A search finds its text anywhere in a name, in any case, with Stdlib.List for Stdlib__List. */
export function matchesSearch(name: string, search: string): boolean {
  const wanted = search.toLowerCase();
  return [name, name.replaceAll("__", ".")].some((spelling) => spelling.toLowerCase().includes(wanted));
}

/** The pattern with which the server finds the same. */
export function searchPattern(search: string | undefined): string | undefined {
  return search ? `(?i)${escapePattern(search)}` : undefined;
}

export function formatPosition(file: string | undefined, line: number | undefined): string {
  return file && line ? `${file}:${line}` : (file ?? "");
}
