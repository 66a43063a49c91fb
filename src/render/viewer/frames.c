#include "render/viewer/frames.h"

hf_frame_list hf_frame_list_start(void)
{
    return (hf_frame_list){.array = json_array()};
}

json_t *hf_frame_list_index(hf_frame_list *list, const char *name, hf_place place)
{
    list->key.length = 0;
    hf_buffer_string(&list->key, name, strlen(name));
    hf_buffer_string(&list->key, place.file, strlen(place.file));
    hf_buffer_u32(&list->key, place.line);
    if (list->key.failed)
        return NULL;

    hf_string_id id;
    hf_error *error = hf_strings_intern(&list->keys, list->key.bytes, list->key.length, &id);
    if (error) {
        hf_error_destroy(error);
        return NULL;
    }
    if (id > json_array_size(list->array))
        list->array = hf_json_append(list->array, json_pack("{s:o, s:o, s:I}", "name", hf_json_name(name), "file",
                                                            hf_json_name(place.file), "line", (json_int_t)place.line));
    return json_integer(id - 1);
}

json_t *hf_frame_list_finish(hf_frame_list *list)
{
    hf_buffer_deinit(&list->key);
    hf_strings_deinit(&list->keys);
    return list->array;
}
