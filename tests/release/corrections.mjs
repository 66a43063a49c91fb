// Every way in which today's answers differ from a release's, each because that release was wrong.
//
// releases:    the commits that have the fault
// part:        the test that meets it: a key of `parts` in cases.mjs, or "routes", "recording" or "interfaces"
// cases:       a pattern for the labels of the cases, as a failure prints them
// at:          a pattern for the places in their answers that may differ, such as /^stdout\.paths/
// holds:       optionally, a function of the old and the new value there that says whether the change is the meant one
// needsCorpus: whether only the corpus shows it
// varies:      whether only some of the recordings that the release makes show it
// reason:      what was wrong
const CENSUS_LIFETIMES = "a census does not follow blocks, yet each band was reported as one that lived until the next";

const linesLike = (pattern, text) => text.split("\n").filter((line) => pattern.test(line));
const sameLines = (pattern) => (old, today) => linesLike(pattern, old).join() === linesLike(pattern, today).join();

const SPELLING = "one function had two spellings: text now has the source's, without Stdlib__ or Dune__exe__";
const PEAK_NOTE = /^Samples count garbage until it is collected\..*\n/m;

/** Shorter names make narrower columns. */
const respelt = (text) => text.replace(/Stdlib__|Dune__exe__/g, "").replace(/ +/g, " ");
const sameButSpelling = (old, today) => typeof today === "string" && respelt(old) === respelt(today);

/** One fault that several tests meet. */
const met = (reason, ...places) => places.map((where) => ({ releases: ["6fedd8f"], reason, ...where }));
const notSmaller = (old, today) => today >= old;
const isGone = (_, today) => today === undefined;
const BANDS = /\b(BAND|TYPE|RETAINER|CLOSURE TYPE|CLOSURE|BIOGRAPHY)\b/g;
const CENSUS = /\.(hp|eventlog)(\.\w+)?/.source;

const NO_GROWTH = /^No function with .* keeps growing/;
function gainsGrowth(old, today) {
  if (!Array.isArray(old))
    return (old === "note" && today === "growth") || (NO_GROWTH.test(old) && / grows until /.test(today));
  const kindsOf = (findings, skipped) => findings.filter(({ text }) => !skipped.test(text)).map(({ kind }) => kind);
  return kindsOf(old, NO_GROWTH).join() === kindsOf(today, / grows until /).join();
}

const GROWN_ENTRIES = /\nThe \w+ \S.*\s(went from|has)\s.*\nNext: [^\n]*\n$/s;

/** The release's lines are all there, in their order. */
function onlyGainsLines(old, today) {
  const left = old.split("\n");
  for (const line of today.split("\n")) if (line === left[0]) left.shift();
  return left.length === 0;
}

const BY_SITE = /^heap .*--by site/;
const heapRows = (rows) => rows.filter(({ bytes, rest }) => bytes > 0 && !rest).map(({ name, bytes }) => name + bytes);
const sameHeapRows = (old, today) => `${heapRows(old).sort()}` === `${heapRows(today).sort()}`;
const withoutOutsideTable = (text) => text.replace(/^ {2}ALLOCATED BY +OUTSIDE .*\n(.+\n)+/m, "");

/** A row's bytes outside the heap, and where those rank it among others, its place. */
const SITES_OUTSIDE = [
  { part: "heap", cases: BY_SITE, at: /^stdout\.(outside|rows\[\d+\]\.outside_bytes$)/ },
  { part: "heap", cases: BY_SITE, at: /^stdout\.rows$/, holds: sameHeapRows },
  {
    part: "heap",
    cases: BY_SITE,
    at: /^stdout$/,
    holds: (old, today) => sameButSpelling(withoutOutsideTable(old), withoutOutsideTable(`${today}`)),
  },
  { part: "heap", cases: /^heap \S+\/\S+ \S+\/.*--by site/, at: /^stdout$/, holds: sameLines(/^Live in/) },
  { part: "heap", cases: /^heap \S+\/\S+ \S+\/.*--by site/, at: /^stdout\.rows\[/ },
  { part: "diff", cases: /^diff .*(--focus|--by site).*--json/, at: /_outside_bytes$/ },
  { part: "routes", cases: /: heap\?by=site$/, at: /^body\.(outside|rows\[\d+\]\.outside_bytes$)/ },
  { part: "routes", cases: /: heap\?by=site$/, at: /^body\.rows$/, holds: sameHeapRows },
  { part: "routes", cases: /recorded\/.*: heap\/selection\?(file=3\S*)?$/, at: /^body\.(sites|stacks)\[/ },
  { part: "routes", cases: /: heap\/(why|holders)\?pattern=i&file=3/, at: /^body\.(total_outside_bytes|paths|rest)/ },
];

export const corrections = [
  ...met("`waste` did not say whose its findings are, nor where they were allocated", {
    part: "heap",
    cases: /^waste (?!.*--json)/,
    at: /^stdout$/,
    holds: onlyGainsLines,
  }),
  ...met("`diff` did not say which entries of a container had grown", {
    part: "diff",
    cases: /^diff (?!.*--json)/,
    at: /^stdout$/,
    holds: (old, today) => GROWN_ENTRIES.test(today) && sameButSpelling(old, today.replace(GROWN_ENTRIES, "")),
  }),
  ...met(
    "a leak that stopped before the run did was not reported",
    { part: "routes", cases: /: overview\?/, at: /^body\.findings/, holds: gainsGrowth },
    {
      part: "exports",
      cases: / --to html/,
      at: /^written\.answers\.overview\.findings/,
      holds: gainsGrowth,
      varies: true,
    },
  ),
  ...met(
    "GHC's .prof reports were not read",
    { part: "sampled", cases: /^\w+ \S+\.prof( |$)/, at: /^(status|stdout|stderr)$/ },
    {
      part: "sampled",
      cases: /./,
      at: /^stderr$/,
      holds: (old, today) => today.replace("GHC's .prof reports, ", "") === old,
    },
  ),
  ...met("the end of several processes, each at its own time, read as one moment above their peak", {
    part: "routes",
    cases: /: overview\?/,
    at: /^body\.findings\[\d+\]\.text$/,
    holds: (old, today) =>
      old.replace(/; (.*) is live at the end\./, "; the processes end with $1 in all, each at its own end.") === today,
  }),
  ...met(
    "the error of a change left out that of a side on which the row had no sample",
    { part: "diff", cases: /^diff .*(--focus|--by site).*--json/, at: /error_bytes$/, holds: notSmaller },
    { part: "diff", cases: /^diff (?!.*--json).*(--focus|--by site)/, at: /^stdout$/, holds: sameLines(/^(Old|New):/) },
    { part: "routes", cases: /: heap\/diff\?/, at: /error_bytes$/, holds: notSmaller },
  ),
  ...met(
    "a global that had a name on one side and only its slot on the other read as growth and as shrinkage",
    { part: "diff", cases: /^diff \S+ recorded\/named\.holdfast/, at: /^stdout($|\.(rows|rest))/ },
    { part: "routes", cases: /: heap\/diff\?new-file/, at: /^body\.(rows|rest)/ },
  ),
  ...met(
    "a type's name also matched the types that mention it, such as its container's",
    { part: "heap", cases: /^(why|check) .* Phases\.session(=| |$)/, at: /^stdout/ },
    { part: "routes", cases: /: heap\/(why|holders)\?pattern=Phases\.session$/, at: /^body\.(total_|paths|rest)/ },
  ),
  ...met("a check passed although its pattern matched no name, or although only samples could have told", {
    part: "heap",
    cases:
      /^check .*( nothing(=| |$)|--unreachable Phases\.render|--from Phases\.log\$|leak\.holdfast --unreachable Shop|haskell\.holdfast --max-retained Main=)/,
    at: /^(status|stdout|stderr)/,
  }),
  ...met("a misspelt pattern got no suggestion", {
    part: "heap",
    cases: /^why (?!.*--json)/,
    at: /^stdout$/,
    holds: (old, today) => today.replace(/^Did you mean .*\n/m, "") === old,
  }),
  ...met("a snapshot by pid needed a second command for its names", {
    part: "recording",
    cases: /^snapshot /,
    at: /^recording\.largestRoots\[0\]\.name$/,
    holds: (old, today) => old === "Waiting[0]" && today === "Waiting.kept",
  }),
  ...met("an exported page said less than it holds, and lacked answers to which its Overview links", {
    part: "exports",
    cases: / --to html/,
    at: /^written\.left_out\[\d+\]$/,
    holds: (old, today) => /^(Details of|The timeline)/.test(old) && old.slice(0, 10) === today.slice(0, 10),
  }),
  ...met("an exported page listed the first tasks, and not the longest", {
    part: "exports",
    cases: / --to html/,
    at: /^written\.answers\.timeline\/tasks?\?/,
    holds: isGone,
  }),
  ...met("`gc` did not say when the longest pauses were", {
    part: "sampled",
    cases: /^gc (?!.*--json)/,
    at: /^stdout$/,
    holds: (old, today) =>
      today.startsWith(`${old}\n  `) && today.slice(old.length, old.length + 30).includes("LONGEST PAUSES"),
  }),
  ...met(
    "the bands of a census by type or by retainer were called functions that allocated",
    {
      part: "sampled",
      cases: new RegExp(`^top (?!.*--json).*${CENSUS}`),
      at: /^stdout$/,
      holds: (old, today) => sameButSpelling(old, today.replace(BANDS, "FUNCTION")),
    },
    {
      part: "diff",
      cases: new RegExp(`^diff (?!.*--json).*${CENSUS}`),
      at: /^stdout$/,
      holds: (old, today) => sameButSpelling(old, today.replace(BANDS, "FUNCTION")),
    },
    { part: "routes", cases: new RegExp(`${CENSUS}.*: overview`), at: /^body\.findings\[\d+\]\.text$/ },
  ),
  ...met(
    "a labelled promise that merged ended there, and lost its outcome",
    { part: "routes", cases: /(mirage|lwt)\S*: timeline|^view recorded\/lwt\S* .*: timeline\S*file=0/, at: /^body/ },
    { part: "exports", cases: /(mirage|lwt)\S* --to html/, at: /^written\.answers\.timeline/ },
    { part: "exports", cases: /(mirage|lwt)\S* --to chrome/, at: /^written/ },
  ),
  {
    releases: ["6fedd8f"],
    part: "heap",
    cases: /^why (?!.*--json)/,
    at: /^stdout$/,
    holds: (old, today) => today.replaceAll(/(?<=\.\(fun\)) at \S+:\d+/g, "") === old,
    reason: "the anonymous closures of one function could not be told apart on a path",
  },
  ...[
    { part: "sampled", cases: /^(top|tree) (?!.*--json)/, at: /^stdout$/ },
    { part: "diff", cases: /^diff (?!.*--json)/, at: /^stdout$/ },
    { part: "heap", cases: /^check (?!.*--json)/, at: /^stdout$/ },
    { part: "routes", cases: /: overview\?/, at: /^body\.findings\[\d+\]\.text$/ },
    { part: "exports", cases: / --to html/, at: /^written\.answers\.overview\.findings\[\d+\]\.text$/ },
  ].map((where) => ({ releases: ["6fedd8f"], ...where, holds: sameButSpelling, reason: SPELLING })),
  {
    releases: ["6fedd8f"],
    part: "sampled",
    cases: /^(top|tree) .*--at peak/,
    at: /^stdout$/,
    holds: (old, today) => sameButSpelling(old, today.replace(PEAK_NOTE, "")),
    reason: "the samples' peak counts garbage, and nothing said why it was larger than the snapshot's",
  },
  {
    releases: ["6fedd8f"],
    part: "sampled",
    cases: /^top (latin-1|utf-16-unmarked)\.txt/,
    at: /^(status|stdout|stderr)$/,
    reason: "an encoding was guessed: text is now its bytes, unless a byte order mark says that it is UTF-16",
  },
  {
    releases: ["6fedd8f"],
    part: "heap",
    cases: /^why \S+\/\S+ \S+\/\S+ (?!.*--json)/,
    at: /^stdout$/,
    holds: sameLines(/^(?! {2}(->|(in part )?also held))/),
    reason: "`why` on several files left out the fields, links and other holders that it shows for one",
  },
  {
    releases: ["6fedd8f"],
    part: "heap",
    cases: /^why \S+\/\S+ \S+\/\S+ /,
    at: /^stdout\.paths\[\d+\]\.steps\[\d+\]\.count$/,
    holds: (old, today) => today < old,
    varies: true,
    reason: "`why` on several files counted a step's blocks again for each path of one file that it merged there",
  },
  {
    releases: ["6fedd8f"],
    part: "heap",
    cases: /^check .*--max-retained/,
    at: /^stdout(\.checks\[\d+\]\.explanation\.|$)/,
    holds: (old, today) => typeof old !== "string" || sameLines(/^(ok|FAILED)|checks failed/)(old, today),
    reason: "--max-retained explained a failure by the blocks that `why` matches, not by those that it had measured",
  },
  {
    releases: ["6fedd8f"],
    part: "heap",
    cases: /^check \S+ --unreachable Phases\.serve/,
    at: /^(status|stdout|stderr)/,
    reason: "--unreachable passed when its pattern named only an outer caller, although `why` found live blocks",
  },
  {
    releases: ["6fedd8f"],
    part: "recording",
    cases: /^(run|snapshot) /,
    at: /^hint$/,
    holds: (_, today) => /^Next: holdfast (why \S+ "?owner:|tree \S+ --at peak)/.test(today),
    reason:
      "the `Next:` hint gave a function as a pattern, which could match other blocks than its row's, and a run without a snapshot had none",
  },
  {
    releases: ["6fedd8f"],
    part: "exports",
    cases: /^export \S*timeline\/eio\S* --to (chrome|ctf) /,
    at: /^written/,
    reason: "Eio's own cancellations were failures, and a domain was not linked to the fiber that spawned it",
  },
  {
    releases: ["6fedd8f"],
    part: "routes",
    cases: /timeline\/eio\S*: timeline\//,
    at: /\.state$|items\[\d+\]\[4\]$/,
    holds: (old, today) => (old === "failed" && today === "cancelled") || (old === 2 && today === 3),
    reason: "the loser of a race in Eio, and a switch that stopped its daemons, read as failed",
  },
  {
    releases: ["6fedd8f"],
    part: "routes",
    cases: /timeline\/eio\S*: timeline\/view/,
    at: /^body\.arrows$/,
    holds: (old, today) => old.every((arrow) => today.some((kept) => `${kept}` === `${arrow}`)),
    reason: "no arrow led from an Eio fiber to the domain that it spawned",
  },
  {
    releases: ["6fedd8f"],
    part: "routes",
    cases: /\.(hp|eventlog)(\.\w+)?: lifetimes\?/,
    at: /^(status|body)/,
    holds: (_, today) => today === 404 || today === undefined,
    reason: CENSUS_LIFETIMES,
  },
  {
    releases: ["6fedd8f"],
    part: "exports",
    cases: /\.(hp|eventlog)(\.\w+)? --to html/,
    at: /^written\.answers\.lifetimes/,
    reason: CENSUS_LIFETIMES,
  },
  {
    releases: ["6fedd8f"],
    part: "exports",
    cases: /\.holdfast --to html/,
    at: /^written\.answers\.heap\/(why|holders)\?/,
    holds: (_, today) => today === undefined,
    reason:
      "a row of types linked to a pattern, which could match other blocks; the page now holds the row's own answer",
  },
  ...met(
    "memory outside the heap that was not sampled was spread over the sites that were",
    ...SITES_OUTSIDE.map((where) => ({ ...where, varies: true })),
  ),
];
