/* A compiler records a path relative to wherever it ran, or an absolute one of another machine. So a name is tried
 * under each directory whole, and then without more and more of its leading folders. Whatever the name and the links
 * on the way, a file is read only if its resolved path lies inside the directory. */
#include "query/source_text.h"

#include "os/os.h"

enum {
    MAX_SOURCE_BYTES = 16 * 1000 * 1000,
    MAX_LINE_BYTES = 1000,
};

static bool is_separator(char character)
{
#ifdef _WIN32
    return character == '/' || character == '\\';
#else
    return character == '/';
#endif
}

static bool is_inside(const char *directory, const char *path)
{
    size_t length = strlen(directory);
    return strncmp(path, directory, length) == 0 && (is_separator(path[length]) || is_separator(directory[length - 1]));
}

static bool resolves_inside(const char *directory, const char *name, hf_buffer *resolved)
{
    /* On Windows a colon names a drive or a stream. */
    if (strchr(name, ':'))
        return false;

    hf_buffer joined = {0};
    hf_buffer_printf(&joined, "%s/", directory);
    for (const char *next = name; *next; next++)
        hf_buffer_u8(&joined, (uint8_t)(*next == '\\' ? '/' : *next));
    resolved->length = 0;
    hf_error *error = hf_path_resolve(hf_buffer_text(&joined), resolved);
    const char *path = hf_buffer_text(resolved);
    bool found = !error && !joined.failed && is_inside(directory, path) && hf_path_kind_of(path) == HF_PATH_FILE;
    hf_error_destroy(error);
    hf_buffer_deinit(&joined);
    return found;
}

/* How much of the name's end leads to the file, or 0 if there is none. `*count_out` directories have one there. */
static size_t locate(const hf_session *session, const char *name, hf_buffer *path, size_t *count_out)
{
    *count_out = 0;
    for (const char *rest = name + strspn(name, "/\\"); *rest; rest += strspn(rest, "/\\")) {
        size_t first = 0;
        for (size_t i = session->source_directories.count; i-- > 0;) {
            if (resolves_inside(session->source_directories.items[i], rest, path)) {
                first = i;
                ++*count_out;
            }
        }
        if (*count_out && resolves_inside(session->source_directories.items[first], rest, path))
            return strlen(rest);
        rest += strcspn(rest, "/\\");
    }
    return 0;
}

typedef struct {
    const hf_session *session;
    const hf_profile *profile;
    const char *name;
    hf_buffer path;
    size_t fit;
    json_t *doubts;
} search;

static void doubt(search *found, const char *sentence, const char *subject)
{
    hf_buffer text = {0};
    hf_buffer_printf(&text, "%s%s.", sentence, subject);
    const char *whole = hf_buffer_text(&text);
    found->doubts = hf_json_append(found->doubts, text.failed ? NULL : hf_json_name(whole));
    hf_buffer_deinit(&text);
}

/* Another of the program's files may lead to the same one. If more of its name does, the file is that one's. */
static hf_error *weigh_rival(search *found, const char *rival)
{
    hf_buffer path = {0};
    size_t count;
    size_t fit = locate(found->session, rival, &path, &count);
    bool is_same = fit > 0 && strcmp(hf_buffer_text(&path), hf_buffer_text(&found->path)) == 0;
    hf_buffer_deinit(&path);
    bool is_better = fit > found->fit || (fit == strlen(rival) && found->fit < strlen(found->name));
    if (is_same && is_better)
        return hf_error_create(HF_ERROR_ABSENT,
                               "%s is not under a --source directory; the file of that name there is %s", found->name,
                               rival);
    if (is_same && fit == found->fit)
        doubt(found, "This text may be that of the program's other file of this name, ", rival);
    return NULL;
}

static hf_slice unit_of(const char *function)
{
    return (hf_slice){function, strcspn(function, ".")};
}

/* Files that were compiled each in its own folder have one name, and only their modules tell them apart. */
static bool is_other_unit(hf_slice unit, hf_slice other, const char *file)
{
    size_t stem = strcspn(file, ".");
    bool both_fit = stem > 1 && unit.length >= stem && other.length >= stem &&
                    memcmp(unit.text + unit.length - stem + 1, file + 1, stem - 1) == 0 &&
                    memcmp(other.text + other.length - stem + 1, file + 1, stem - 1) == 0;
    return both_fit && (unit.length != other.length || memcmp(unit.text, other.text, unit.length) != 0);
}

static hf_error *weigh_rivals(search *found, hf_map *seen)
{
    const hf_code *code = &found->profile->code;
    const char *base = hf_base_name(found->name);
    const char *function = NULL;
    const char *other_function = NULL;
    for (hf_location_id location = 1; location < hf_code_location_count(code); location++) {
        hf_frames frames = hf_code_frames(code, location);
        for (const hf_frame *frame = frames.items; frame < frames.items + frames.count; frame++) {
            const char *file = hf_code_name(code, frame->file);
            const char *here = hf_code_name(code, frame->function);
            if (strcmp(file, found->name) == 0) {
                function = function ? function : here;
                other_function = is_other_unit(unit_of(function), unit_of(here), base) ? here : other_function;
            } else if (strcmp(hf_base_name(file), base) == 0 && !hf_map_find(seen, frame->file)) {
                HF_TRY(hf_map_put(seen, frame->file, 1));
                HF_TRY(weigh_rival(found, file));
            }
        }
    }
    if (other_function)
        doubt(found, "Several of the program's files have this name, and their figures are mixed here; one defines ",
              other_function);
    return NULL;
}

static hf_error *find_file(search *found)
{
    if (found->session->source_directories.count == 0)
        return hf_error_create(HF_ERROR_ABSENT, "run holdfast view with --source DIR to see the text");

    size_t count;
    found->fit = locate(found->session, found->name, &found->path, &count);
    if (found->fit == 0)
        return hf_error_create(HF_ERROR_ABSENT, "%s is not under a --source directory", found->name);
    if (count > 1)
        doubt(found, "Several --source directories have a file of this name; this is the first one's", "");

    uint64_t start = found->profile->start_unix_ns / 1000000000;
    if (start && hf_path_status_of(hf_buffer_text(&found->path)).modified_unix_seconds > start)
        doubt(found, "The file was changed after the recording began, so the figures may stand beside the wrong lines",
              "");

    hf_map seen = {0};
    hf_error *error = weigh_rivals(found, &seen);
    hf_map_deinit(&seen);
    return error;
}

static hf_error *read_whole(hf_file *file, const char *path, hf_buffer *contents)
{
    uint64_t size;
    if (!hf_file_size(file, &size) || size > MAX_SOURCE_BYTES)
        return hf_error_create(HF_ERROR_LIMIT, "%s is larger than %d MB", path, MAX_SOURCE_BYTES / 1000000);
    uint8_t *room = hf_buffer_room(contents, (size_t)size + 1);
    if (!room)
        return &hf_out_of_memory;
    HF_TRY(hf_file_read(file, room, (size_t)size, &contents->length));
    if (memchr(room, '\0', contents->length))
        return hf_error_create(HF_ERROR_UNRECOGNISED, "%s is not text", path);
    return NULL;
}

static hf_error *load_file(search *found, hf_buffer *contents)
{
    hf_file *file;
    HF_TRY(find_file(found));
    HF_TRY(hf_file_open(hf_buffer_text(&found->path), &file));
    hf_error *error = read_whole(file, hf_buffer_text(&found->path), contents);
    hf_file_close(file);
    return error;
}

static const char *next_line(const char *line)
{
    const char *end = line + strcspn(line, "\n");
    return *end ? end + 1 : end;
}

static json_t *line_json(const char *line)
{
    size_t length = strcspn(line, "\n");
    if (length > 0 && line[length - 1] == '\r')
        length--;
    bool cut = length > MAX_LINE_BYTES;
    char shown[MAX_LINE_BYTES + 4];
    snprintf(shown, sizeof shown, "%.*s%s", (int)(cut ? MAX_LINE_BYTES : length), line, cut ? "..." : "");
    return hf_json_name(shown);
}

static json_t *window_json(const char *text, const char *path, size_t wanted, size_t limit)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);

    size_t count = 0;
    for (const char *line = text; *line; line = next_line(line))
        count++;
    size_t skipped = wanted > limit / 2 ? wanted - limit / 2 - 1 : 0;
    skipped = count > limit ? HF_MIN(skipped, count - limit) : 0;

    json_t *lines = json_array();
    size_t index = 0;
    for (const char *line = text; *line && index < skipped + limit; line = next_line(line), index++) {
        if (index >= skipped)
            lines = hf_json_append(lines, line_json(line));
    }
    return json_pack("{s:o, s:I, s:I, s:o}", "text", lines, "first_line", (json_int_t)skipped + 1, "line_count",
                     (json_int_t)count, "path", hf_json_name(path));
}

json_t *hf_source_text_json(const hf_session *session, const hf_profile *profile, const char *name, size_t line,
                            size_t limit)
{
    search found = {session, profile, name, .doubts = json_array()};
    hf_buffer contents = {0};
    hf_error *error = load_file(&found, &contents);
    json_t *object = error ? json_pack("{s:n, s:i, s:i, s:o}", "text", "first_line", 1, "line_count", 0, "missing",
                                       hf_json_name(error->message))
                           : window_json(hf_buffer_text(&contents), hf_buffer_text(&found.path), line, limit);
    hf_error_destroy(error);
    hf_buffer_deinit(&contents);
    hf_buffer_deinit(&found.path);
    return hf_json_set(object, "doubts", found.doubts);
}
