#include "analysis/heap/kept.h"

#include <inttypes.h>
#include <stdio.h>

hf_short_key hf_short_key_of(const char *name, uint64_t number)
{
    hf_short_key key;
    (void)snprintf(key.text, sizeof key.text, "%s %" PRIu64, name, number);
    return key;
}

/* The file may have another name by the time that a warning is read. */
static void pack_warning(hf_packer *packer, const char *file, hf_warnings *warnings, size_t index)
{
    hf_slice text = hf_slice_of(packer->is_reading ? "" : hf_warnings_text(warnings, index));
    bool names_file = hf_slice_starts_with(text, file) && text.text[strlen(file)] == ':';
    hf_pack_value(packer, &names_file);
    text = hf_pack_slice(packer, names_file && !packer->is_reading ? hf_slice_from(text, strlen(file)) : text);
    if (packer->is_reading)
        hf_warn(warnings, "%s%.*s", names_file ? file : "", (int)text.length, text.text);
}

static bool pack_result(hf_packer packer, const hf_source *source, const hf_result_type *type, void *context,
                        hf_warnings *warnings)
{
    size_t count = hf_warnings_count(warnings) - warnings->incomplete;
    hf_pack_value(&packer, &count);
    hf_pack_value(&packer, &warnings->incomplete);
    for (size_t index = 0; index < count; index++)
        pack_warning(&packer, source->name, warnings, index);
    type->pack(context, &packer);
    return hf_packer_finish(&packer);
}

static void discard(const hf_result_type *type, void *context, hf_shelf **shelf)
{
    hf_shelf_close(*shelf);
    *shelf = NULL;
    type->discard(context);
}

static hf_error *obtain(hf_source *source, size_t snapshot, hf_slice key, const hf_result_type *type, void *context,
                        hf_shelf **shelf)
{
    hf_index *index = key.length > 0 ? source->index : NULL;
    hf_code *code = &source->profile.code;
    *shelf = index ? index->find(index, snapshot, key) : NULL;
    if (*shelf) {
        if (pack_result(hf_packer_start_reading(*shelf, code), source, type, context, source->warnings))
            return NULL;
        discard(type, context, shelf);
        hf_warnings_deinit(source->warnings);
    }

    *shelf = index ? index->start(index, snapshot, key) : NULL;
    hf_error *error = type->compute(context, *shelf);
    if (error)
        discard(type, context, shelf);
    else if (*shelf)
        pack_result(hf_packer_start_writing(*shelf, code), source, type, context, source->warnings);
    return error;
}

hf_error *hf_result_obtain(hf_source *source, size_t snapshot, hf_slice key, const hf_result_type *type, void *context,
                           hf_shelf **shelf_out)
{
    hf_warnings own = {0};
    hf_warnings *all = source->warnings;
    source->warnings = &own;
    hf_error *error = obtain(source, snapshot, key, type, context, shelf_out);
    source->warnings = all;
    for (size_t index = 0; index < hf_warnings_count(&own) - own.incomplete; index++)
        hf_warn(all, "%s", hf_warnings_text(&own, index));
    if (own.incomplete)
        all->incomplete = true;
    hf_warnings_deinit(&own);
    return error;
}
