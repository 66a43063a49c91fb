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

static hf_error *find_file(const hf_session *session, const char *name, hf_buffer *path)
{
    if (session->source_directories.count == 0)
        return hf_error_create(HF_ERROR_ABSENT, "run holdfast view with --source DIR to see the text");

    for (const char *rest = name + strspn(name, "/\\"); *rest; rest += strspn(rest, "/\\")) {
        for (size_t i = 0; i < session->source_directories.count; i++) {
            if (resolves_inside(session->source_directories.items[i], rest, path))
                return NULL;
        }
        rest += strcspn(rest, "/\\");
    }
    return hf_error_create(HF_ERROR_ABSENT, "%s is not under a --source directory", name);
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

static hf_error *load_file(const hf_session *session, const char *name, hf_buffer *path, hf_buffer *contents)
{
    hf_file *file;
    HF_TRY(find_file(session, name, path));
    HF_TRY(hf_file_open(hf_buffer_text(path), &file));
    hf_error *error = read_whole(file, hf_buffer_text(path), contents);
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

json_t *hf_source_text_json(const hf_session *session, const char *name, size_t line, size_t limit)
{
    hf_buffer path = {0};
    hf_buffer contents = {0};
    hf_error *error = load_file(session, name, &path, &contents);
    json_t *object = error ? json_pack("{s:n, s:i, s:i, s:o}", "text", "first_line", 1, "line_count", 0, "missing",
                                       hf_json_name(error->message))
                           : window_json(hf_buffer_text(&contents), hf_buffer_text(&path), line, limit);
    hf_error_destroy(error);
    hf_buffer_deinit(&contents);
    hf_buffer_deinit(&path);
    return object;
}
