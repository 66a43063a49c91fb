/* Names for closures, CAFs and code. None holds a number that a rebuild changes. */
#ifndef HF_RECORDER_GHC_CLOSURE_NAMES_H
#define HF_RECORDER_GHC_CLOSURE_NAMES_H

#include "object/symbols.h"
#include "rts.h"

/* Returned by value. A longer name is cut. */
typedef struct {
    char text[300];
} hf_ghc_name;

/* Like all names here, it is the same with every version of GHC: GHC.STRef.STRef for GHC.Internal.STRef.STRef. */
hf_ghc_name hf_qualified_name(const char *module, const char *member);

/* "Main.loop", or "Main.(local)" for code that neither a symbol nor -finfo-table-map names. */
hf_ghc_name hf_name_of_code(const hf_symbols *symbols, const void *address);
hf_ghc_name hf_name_of_caf(const hf_symbols *symbols, const StgIndStatic *caf);

/* A constructor, "closure Main.loop", "thunk Main.loop", or an object of the runtime such as "MutVar#". */
hf_ghc_name hf_type_of_closure(const hf_symbols *symbols, const StgClosure *closure);

/* Whether it is a function or a thunk that the compiler wrote. */
bool hf_closure_has_code(const StgClosure *closure);

/* The kind of mutable cell that a closure of this type is, or is the box of; or NULL. */
const char *hf_cell_of_type(const char *type);

#endif
