#include "render/json.h"

#include <string.h>

#include "base/utf8.h"

json_t *hf_json_name(const char *name)
{
    json_t *string = json_string(name);
    if (string)
        return string;

    hf_buffer mended = {0};
    for (const char *end = name + strlen(name); name < end;) {
        uint32_t character;
        size_t length = hf_utf8_decode(name, (size_t)(end - name), &character);
        if (length)
            hf_buffer_append(&mended, name, length);
        else
            hf_buffer_append_text(&mended, "\xef\xbf\xbd");
        name += HF_MAX(length, 1);
    }
    const char *text = hf_buffer_text(&mended);
    string = mended.failed ? NULL : json_string(text);
    hf_buffer_deinit(&mended);
    return string;
}

json_t *hf_json_names(const hf_buffer *names)
{
    json_t *list = names->failed ? NULL : json_array();
    for (size_t start = 0; list && start < names->length;) {
        const char *name = (const char *)names->bytes + start;
        list = hf_json_append(list, hf_json_name(name));
        start += strlen(name) + 1;
    }
    return list;
}

json_t *hf_json_append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *hf_json_set(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

/* Controls that JSON allows in a string are escaped too, as the text may go to a terminal. */
static int append_piece(const char *piece, size_t length, void *context)
{
    hf_buffer *output = context;
    size_t unwritten = 0;
    for (size_t index = 0; index < length; index++) {
        bool is_delete = piece[index] == 0x7f;
        if (!is_delete && !((uint8_t)piece[index] == 0xc2 && index + 1 < length && (uint8_t)piece[index + 1] < 0xa0))
            continue;
        hf_buffer_append(output, piece + unwritten, index - unwritten);
        index += !is_delete;
        hf_buffer_printf(output, "\\u%04X", (unsigned)(uint8_t)piece[index]);
        unwritten = index + 1;
    }
    hf_buffer_append(output, piece + unwritten, length - unwritten);
    return output->failed ? -1 : 0;
}

json_t *hf_json_set_warnings(json_t *object, const hf_warnings *warnings)
{
    json_t *texts = json_array();
    for (size_t index = 0; index < hf_warnings_count(warnings); index++)
        texts = hf_json_append(texts, hf_json_name(hf_warnings_text(warnings, index)));
    if (warnings->running.strings.count > 0)
        object = hf_json_set(object, "running", json_true());
    return hf_json_set(object, "warnings", texts);
}

hf_error *hf_json_finish(json_t *object, const hf_warnings *warnings, hf_buffer *output)
{
    object = hf_json_set_warnings(object, warnings);
    bool written =
        object && json_dump_callback(object, append_piece, output, JSON_COMPACT | JSON_REAL_PRECISION(15)) == 0;
    json_decref(object);
    hf_buffer_u8(output, '\n');
    return written ? hf_buffer_error(output) : &hf_out_of_memory;
}
