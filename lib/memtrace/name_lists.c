#include "memtrace/name_lists.h"

#include <string.h>

unsigned hf_name_list_find(const hf_name_list *list, hf_string_id name)
{
    for (unsigned index = 0; index < list->count; index++) {
        if (list->names[index] == name)
            return index;
    }
    return HF_NAME_IS_NEW;
}

hf_string_id hf_name_list_use(hf_name_list *list, unsigned index, hf_string_id new_name)
{
    if (index == HF_NAME_IS_NEW) {
        if (list->count < HF_NAME_LIST_LENGTH)
            list->count++;
        index = list->count - 1;
        list->names[index] = new_name;
    }
    hf_string_id name = list->names[index];
    memmove(list->names + 1, list->names, index * sizeof list->names[0]);
    list->names[0] = name;
    return name;
}

hf_name_list *hf_name_lists_use_file(hf_name_lists *lists, unsigned index, hf_string_id new_name)
{
    if (index == HF_NAME_IS_NEW && lists->files.count < HF_NAME_LIST_LENGTH)
        lists->slots[lists->files.count] = (uint8_t)lists->files.count;
    hf_name_list_use(&lists->files, index, new_name);

    unsigned position = index == HF_NAME_IS_NEW ? lists->files.count - 1 : index;
    uint8_t slot = lists->slots[position];
    memmove(lists->slots + 1, lists->slots, position);
    lists->slots[0] = slot;
    return &lists->functions[slot];
}
