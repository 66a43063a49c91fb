#include "formats/format.h"

#include "base/memory.h"
#include "formats/lines.h"

typedef struct {
    hf_source source; /* first, so that a source leads back here */
    const hf_format *format;
    hf_input *input;
    char *name;

    /* The format's own callbacks. */
    hf_error *(*read)(hf_source *source, const hf_sink *sink);
    hf_error *(*resume)(hf_source *source, hf_bookmark *bookmark, const hf_sink *sink);
    hf_error *(*load_snapshot)(hf_source *source, size_t index, unsigned parts, hf_heap_graph *graph);
} file_source;

/* The system's errors name their file already, and those of usage are not about one. */
static hf_error *naming_the_file(const hf_source *source, hf_error *error)
{
    if (!error || error->kind == HF_ERROR_SYSTEM || error->kind == HF_ERROR_USAGE)
        return error;
    if (strncmp(error->message, source->name, strlen(source->name)) == 0 && error->message[strlen(source->name)] == ':')
        return error;
    return hf_error_prefix(error, "%s", source->name);
}

static hf_error *read_events(hf_source *source, const hf_sink *sink)
{
    const file_source *file = (file_source *)source;
    return file->read ? naming_the_file(source, file->read(source, sink)) : NULL;
}

static hf_error *resume_events(hf_source *source, hf_bookmark *bookmark, const hf_sink *sink)
{
    return naming_the_file(source, ((file_source *)source)->resume(source, bookmark, sink));
}

static hf_error *load_snapshot(hf_source *source, size_t index, unsigned parts, hf_heap_graph *graph)
{
    return naming_the_file(source, ((file_source *)source)->load_snapshot(source, index, parts, graph));
}

static const hf_format *find_format(hf_cursor start)
{
    start = hf_cursor_part(&start, HF_MIN(hf_cursor_remaining(&start), (size_t)HF_SNIFF_BYTES));
    for (int guessing = 0; guessing <= 1; guessing++) {
        for (const hf_format *const *format = hf_formats; *format; format++) {
            if ((*format)->by_guess == (bool)guessing && (*format)->recognise(start))
                return *format;
        }
    }
    return NULL;
}

static bool is_known(hf_cursor start)
{
    return hf_is_utf16(start) || find_format(start) != NULL;
}

static hf_error *unrecognised(hf_cursor start)
{
    hf_slice bytes = {(const char *)start.next, hf_cursor_remaining(&start)};
    if (bytes.length == 0)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "the file is empty");
    if (hf_slice_starts_with(bytes, "PERFILE2"))
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "this is perf's binary data; give holdfast what perf script prints for it");

    hf_buffer known = {0};
    for (const hf_format *const *format = hf_formats; *format; format++)
        hf_buffer_printf(&known, "%s%s", format == hf_formats ? "" : ", ", (*format)->description);
    size_t binary = hf_first_binary_byte(bytes);
    if (binary < bytes.length)
        hf_buffer_printf(&known, ". Nor is it text, as byte %zu is 0x%02x; UTF-16 needs a byte order mark", binary,
                         (unsigned)bytes.text[binary]);
    hf_error *error = hf_error_create(HF_ERROR_UNRECOGNISED, "not a format that holdfast reads; it reads: %s",
                                      hf_buffer_text(&known));
    hf_buffer_deinit(&known);
    return error;
}

static hf_error *open_format(file_source *file, hf_buffer *storage)
{
    hf_cursor start;
    HF_TRY(hf_input_view(file->input, 0, HF_SNIFF_BYTES, storage, &start));
    if (hf_is_utf16(start)) {
        HF_TRY(hf_input_convert_utf16(file->input));
        HF_TRY(hf_input_view(file->input, 0, HF_SNIFF_BYTES, storage, &start));
    }
    file->format = find_format(start);
    if (!file->format)
        return unrecognised(start);

    hf_source *source = &file->source;
    source->settled_time = UINT64_MAX;
    source->profile.format = file->format->name;
    if (file->format->state_size) {
        source->state = hf_allocate(1, file->format->state_size);
        if (!source->state)
            return &hf_out_of_memory;
    }
    HF_TRY(file->format->open(source, file->input));
    file->read = source->read;
    file->load_snapshot = source->load_snapshot;
    file->resume = source->resume;
    source->read = read_events;
    source->resume = file->resume ? resume_events : NULL;
    source->load_snapshot = file->load_snapshot ? load_snapshot : NULL;
    return NULL;
}

hf_error *hf_source_open_input(const char *name, hf_input *input, hf_warnings *warnings, hf_source **source_out)
{
    file_source *file = hf_new(file_source);
    if (!file) {
        hf_input_close(input);
        return &hf_out_of_memory;
    }
    file->input = input;
    file->name = hf_duplicate(name, strlen(name));
    file->source.name = file->name;
    file->source.warnings = warnings;

    hf_buffer storage = {0};
    hf_error *error = file->name ? naming_the_file(&file->source, open_format(file, &storage)) : &hf_out_of_memory;
    hf_buffer_deinit(&storage);
    if (error) {
        hf_source_close(&file->source);
        return error;
    }
    *source_out = &file->source;
    return NULL;
}

hf_error *hf_source_open(const char *path, const hf_progress *progress, hf_warnings *warnings, hf_source **source_out)
{
    hf_input *input;
    HF_TRY(hf_input_open(path, progress, is_known, warnings, &input));
    return hf_source_open_input(hf_input_name(path), input, warnings, source_out);
}

bool hf_source_is_displaced(const hf_source *source)
{
    return hf_input_is_displaced(((const file_source *)source)->input, source->name);
}

hf_error *hf_source_refresh(hf_source *source, hf_source_change *change_out)
{
    const file_source *file = (file_source *)source;
    *change_out = HF_SOURCE_STALE;
    if (hf_source_is_displaced(source))
        return NULL;
    if (!file->format->refresh) {
        uint64_t size = hf_input_size(file->input);
        hf_input_measure(file->input);
        *change_out = size == hf_input_size(file->input) ? HF_SOURCE_SAME : HF_SOURCE_STALE;
        return NULL;
    }

    hf_source_change change = HF_SOURCE_STALE;
    HF_TRY(naming_the_file(source, file->format->refresh(source, &change)));
    source->revision += change == HF_SOURCE_GREW;
    *change_out = change;
    return NULL;
}

void hf_source_close(hf_source *source)
{
    if (!source)
        return;
    file_source *file = (file_source *)source;
    if (source->state && file->format->close)
        file->format->close(source);
    if (source->state && file->format->state_size)
        hf_free(source->state);
    hf_profile_deinit(&source->profile);
    hf_input_close(file->input);
    hf_free(file->name);
    hf_free(file);
}
