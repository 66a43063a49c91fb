#include "render/heap/waste_kinds.h"

const hf_waste_words hf_waste_kinds[HF_WASTE_KIND_COUNT] = {
    {"duplicate-string", "duplicate strings", "keep one copy of each, by interning them in a Hashtbl or a Weak set"},
    {"oversized-buffer", "oversized Buffers", "create them smaller, or call Buffer.reset rather than Buffer.clear"},
    {"sparse-hashtbl", "sparse Hashtbls", "create them smaller, or call Hashtbl.reset rather than Hashtbl.clear"},
    {"degenerate-hashtbl", "degenerate Hashtbls",
     "keys collide, so lookups are slow too; hash all of the key, or use replace rather than add"},
    {"boxed-float", "boxed floats", "keep them in a float array, or in a record whose fields are all floats"},
    {"shadowed-binding", "shadowed bindings", "call Hashtbl.replace rather than Hashtbl.add, unless you need them"},
};

const hf_waste_words hf_weak_kinds[HF_WEAK_KIND_COUNT] = {
    {"weak-array", "weak arrays", "reuse the slots that the collector has emptied, or create fewer"},
    {"weak-set", "Weak.Make tables", "copy what is left to a new table, as one shrinks only while it is added to"},
    {"ephemeron-table", "Ephemeron tables", "call their function clean, which drops the bindings of dead keys"},
};
