/* The move-to-front lists through which frames name their file and function: one of files, and one of functions for
 * each file in it. Zeroed lists are empty, and they can be copied by assignment. */
#ifndef HF_MEMTRACE_NAME_LISTS_H
#define HF_MEMTRACE_NAME_LISTS_H

#include "base/interned.h"

enum {
    HF_NAME_LIST_LENGTH = 31,
    HF_NAME_IS_NEW = HF_NAME_LIST_LENGTH, /* the index of a name that is spelled out */
};

typedef struct {
    hf_string_id names[HF_NAME_LIST_LENGTH];
    uint32_t count;
} hf_name_list;

typedef struct {
    hf_name_list files;
    uint8_t slots[HF_NAME_LIST_LENGTH]; /* where each entry of `files` has its list in `functions` */
    hf_name_list functions[HF_NAME_LIST_LENGTH];
} hf_name_lists;

static inline bool hf_name_list_allows(const hf_name_list *list, unsigned index)
{
    return index == HF_NAME_IS_NEW || index < list->count;
}

/* The name's index, or HF_NAME_IS_NEW. */
unsigned hf_name_list_find(const hf_name_list *list, hf_string_id name);

/* Moves an allowed entry to the front, or puts `new_name` there. Returns the front name. */
hf_string_id hf_name_list_use(hf_name_list *list, unsigned index, hf_string_id new_name);

/* The same for a file, whose list of functions it returns. A new file that pushes another off takes over its
 * functions: version 1 depends on that, and later writers never refer to them. */
hf_name_list *hf_name_lists_use_file(hf_name_lists *lists, unsigned index, hf_string_id new_name);

#endif
