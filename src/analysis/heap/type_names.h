/* Patterns that are a type's own name, such as "Session.t". As a regular expression that would also match a table of
 * sessions, and a function called Session.touch. */
#ifndef HF_ANALYSIS_HEAP_TYPE_NAMES_H
#define HF_ANALYSIS_HEAP_TYPE_NAMES_H

#include "model/heap_graph.h"

/* Whether `name` ends in the whole components of `path`: "Shop__Session.t" does in "Session.t" and "Shop.Session.t". */
bool hf_name_ends_in_path(hf_slice name, const char *path);

/* Whether the type is the one of that path, with any parameters. */
bool hf_type_is_named(hf_slice type, const char *path);

/* Whether it ends in a type constructor such as " list", which "int * int list" does not. */
bool hf_type_applies(hf_slice type, const char *ending);

/* Whether the text is a module and a type that the build files know. */
bool hf_is_type_name(const hf_heap_graph *graph, const char *text);

/* Whether a block that has no type has the tag and the size of a value of this one. */
bool hf_shape_may_be_of(const hf_heap_graph *graph, const hf_shape *shape, hf_type_number type);

#endif
