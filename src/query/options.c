#include "query/options.h"

#include <string.h>

#include "analysis/heap/table.h"

const hf_option *hf_option_next(const hf_option_groups groups, const hf_option *previous)
{
    bool passed = !previous;
    for (size_t group = 0; group < HF_MAX_OPTION_GROUPS; group++) {
        for (const hf_option *option = groups[group]; option && option->name; option++) {
            if (passed)
                return option;
            passed = option == previous;
        }
    }
    return NULL;
}

const hf_option *hf_option_find(const hf_option_groups groups, const char *name)
{
    for (size_t group = 0; group < HF_MAX_OPTION_GROUPS; group++) {
        for (const hf_option *option = groups[group]; option && option->name; option++) {
            if (strcmp(option->name, name) == 0)
                return option;
        }
    }
    return NULL;
}

#define SIZE_OPTION                                                                                                    \
    {                                                                                                                  \
        "size", "MIN..MAX", "only blocks of this size, such as ..64 or 1MB.."                                          \
    }

const hf_option hf_size_options[] = {SIZE_OPTION, {0}};

const hf_option hf_moment_options[] = {
    {"at", "MOMENT", "only blocks live at: peak, end, a time (1.5s), or a mark's or snapshot's name"},
    {0},
};

const hf_option hf_block_options[] = {
    {"allocated", "FROM..TO", "only blocks allocated between two moments; either may be left out"},
    {"collected", "FROM..TO", "only blocks collected between two moments, or `never`"},
    {"live", "FROM..TO", "only blocks live at some time between two moments"},
    {"live-throughout", "FROM..TO", "only blocks live all the time between two moments"},
    {"lifetime", "MIN..MAX", "only blocks that lived this long, such as ..1ms or 2s.."},
    SIZE_OPTION,
    {"heap", "KINDS", "only minor, promoted, major or external blocks, with commas; or native, for C's",
     .repeatable = true, .choices = HF_CHOICES("minor", "promoted", "major", "external", "native")},
    {"domain", "N", "only blocks allocated by this domain", .repeatable = true},
    {0},
};

const hf_option hf_cpu_options[] = {
    {"cpu", NULL, "count CPU samples instead of allocations"},
    {"during", "FROM..TO", "with --cpu, only samples between two moments"},
    {"thread", "ID|PATTERN", "with --cpu, only this thread, or those whose name matches", .repeatable = true},
    {0},
};

const hf_option hf_frame_options[] = {
    {"focus", "PATTERN", "only stacks with a matching function or file", .repeatable = true},
    {"ignore", "PATTERN", "only stacks without a matching function or file", .repeatable = true},
    {"hide", "PATTERN", "leave matching frames out, so that their callers are charged", .repeatable = true},
    {0},
};

const hf_option hf_heap_grouping_options[] = {
    {"by", "KEY", "owner, root (who alone holds it; default), site (who allocated it), type, or ref (which cell)",
     HF_TYPE_CHOICE, hf_heap_grouping_names},
    {0},
};

#define DEMOTE_OPTION                                                                                                  \
    {                                                                                                                  \
        "demote", "PATTERN", "let matching roots own only what no other reaches; may be repeated", .repeatable = true  \
    }

const hf_option hf_owner_options[] = {DEMOTE_OPTION, {0}};

const hf_option hf_heap_table_options[] = {
    {"under", "NAME", "only the blocks of this owner, or of those that match it as a pattern"},
    DEMOTE_OPTION,
    {"cells", "KINDS", "with --by ref, only these kinds of cell count, such as IORef,MVar,TVar,StablePtr"},
    {"depth", "N|all", "name a snapshot's site by this many callers (default 1; 3 for GHC)", HF_TYPE_COUNT},
    {0},
};

const hf_option hf_process_options[] = {
    {"process", "PID|PATTERN", "only this process, or those whose executable matches", .repeatable = true},
    {0},
};
