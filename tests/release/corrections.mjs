// Every way in which today's answers differ from a release's, each because that release was wrong.
//
// releases:    the commits that have the fault
// part:        the test that meets it: a key of `parts` in cases.mjs, or "routes", "recording" or "interfaces"
// cases:       a pattern for the labels of the cases, as a failure prints them
// at:          a pattern for the places in their answers that may differ, such as /^stdout\.paths/
// holds:       optionally, a function of the old and the new value there that says whether the change is the meant one
// needsCorpus: whether only the corpus shows it
// reason:      what was wrong
export const corrections = [];
