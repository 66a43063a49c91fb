#include "export/pdb/debug_info.h"

enum {
    LONGEST_TEXT = 4000,  /* a record of a PDB has 16 bits for its length */
    LAST_LINE = 0xefffff, /* a line has 24 bits, and some higher numbers have special meanings */
};

void hf_debug_info_deinit(hf_debug_info *info)
{
    hf_strings_deinit(&info->texts);
    hf_vector_deinit(&info->modules);
    hf_vector_deinit(&info->procedures);
    hf_vector_deinit(&info->rows);
    hf_vector_deinit(&info->inlined);
    hf_vector_deinit(&info->variables);
    hf_buffer_deinit(&info->path);
}

static hf_error *intern(hf_debug_info *info, const char *text, hf_string_id *id_out)
{
    size_t length = HF_MIN(strlen(text), (size_t)LONGEST_TEXT);
    while (length > 0 && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    return hf_strings_intern(&info->texts, text, length, id_out);
}

static bool has_drive(const char *path)
{
    return (*path | 0x20) >= 'a' && (*path | 0x20) <= 'z' && path[1] == ':';
}

bool hf_source_path_is_absolute(const char *path)
{
    return *path == '/' || *path == '\\' || has_drive(path);
}

/* The standard library was compiled elsewhere, and its list.ml is not the one under the root. */
static bool is_of_the_compiler(const char *function)
{
    hf_slice name = hf_slice_of(function);
    return hf_slice_equals(name, "Stdlib") || hf_slice_starts_with(name, "Stdlib.") ||
           hf_slice_starts_with(name, "Stdlib__") || hf_slice_starts_with(name, "Camlinternal") ||
           hf_slice_starts_with(name, "Std_exit");
}

/* C's files come without a function. Their names count from wherever each was compiled, and so stay as they are. */
static hf_error *intern_file(hf_debug_info *info, const hf_source_frame *source, hf_string_id *id_out)
{
    const char *root = info->source_root;
    if (!root || hf_source_path_is_absolute(source->file) || !source->function || is_of_the_compiler(source->function))
        return intern(info, source->file, id_out);

    size_t length = strlen(root);
    while (length > 0 && (root[length - 1] == '/' || root[length - 1] == '\\'))
        length--;
    info->path.length = 0;
    const char *file = source->file + (hf_slice_starts_with(hf_slice_of(source->file), "./") ? 2 : 0);
    hf_buffer_printf(&info->path, "%.*s/%s", (int)length, root, file);
    for (size_t index = 0; index < info->path.length; index++) {
        if (info->path.bytes[index] == '/' || info->path.bytes[index] == '\\')
            info->path.bytes[index] = *root == '/' ? '/' : '\\';
    }
    const char *path = hf_buffer_text(&info->path);
    HF_TRY(hf_buffer_error(&info->path));
    return intern(info, path, id_out);
}

hf_error *hf_debug_info_add_module(hf_debug_info *info, const char *name)
{
    hf_debug_module module = {.first_procedure = (uint32_t)info->procedures.count};
    HF_TRY(intern(info, name, &module.name));
    return hf_vector_push(&info->modules, module);
}

static hf_error *add_procedure(hf_debug_info *info, hf_string_id name, uint32_t offset, uint32_t end)
{
    HF_TRY(hf_vector_push(&info->procedures, (hf_debug_procedure){name, offset, end, (uint32_t)info->rows.count}));
    info->modules.items[info->modules.count - 1].procedure_count++;
    return NULL;
}

hf_error *hf_debug_info_add_procedure(hf_debug_info *info, const char *name, hf_address_range code)
{
    hf_string_id id;
    HF_TRY(intern(info, name, &id));
    return add_procedure(info, id, (uint32_t)(code.start - info->base), (uint32_t)(code.end - info->base));
}

static hf_error *rename_from(hf_debug_info *info, uint32_t offset, const char *function)
{
    hf_string_id name;
    HF_TRY(intern(info, function, &name));
    hf_debug_procedure *latest = &info->procedures.items[info->procedures.count - 1];
    if (name == 0 || name == latest->name)
        return NULL;
    if (latest->offset == offset) {
        latest->name = name;
        return NULL;
    }
    uint32_t end = latest->end;
    latest->end = offset;
    return add_procedure(info, name, offset, end);
}

static bool continues(const hf_debug_info *info, const hf_debug_row *last, const hf_debug_row *row)
{
    return last->file == row->file && last->line == row->line && last->inlined_count == row->inlined_count &&
           (row->inlined_count == 0 ||
            memcmp(info->inlined.items + last->first_inlined, info->inlined.items + row->first_inlined,
                   row->inlined_count * sizeof *info->inlined.items) == 0);
}

hf_error *hf_debug_info_add_row(hf_debug_info *info, uintptr_t address, const hf_source_frame *source, size_t count)
{
    const hf_source_frame *outermost = &source[count - 1];
    hf_debug_row row = {(uint32_t)(address - info->base), 0, HF_MIN(outermost->line, (uint32_t)LAST_LINE),
                        (uint32_t)info->inlined.count, (uint32_t)count - 1};
    if (outermost->function)
        HF_TRY(rename_from(info, row.offset, outermost->function));
    HF_TRY(intern_file(info, outermost, &row.file));
    for (size_t index = count - 1; index-- > 0;) {
        hf_debug_place place = {.line = HF_MIN(source[index].line, (uint32_t)LAST_LINE)};
        HF_TRY(intern(info, source[index].function, &place.function));
        HF_TRY(intern_file(info, &source[index], &place.file));
        HF_TRY(hf_vector_push(&info->inlined, place));
    }

    hf_debug_procedure *latest = &info->procedures.items[info->procedures.count - 1];
    if (latest->row_count > 0 && continues(info, &info->rows.items[info->rows.count - 1], &row)) {
        info->inlined.count = row.first_inlined;
        return NULL;
    }
    HF_TRY(hf_vector_push(&info->rows, row));
    latest->row_count++;
    return NULL;
}

hf_error *hf_debug_info_add_variable(hf_debug_info *info, const char *name, uintptr_t address, bool is_value)
{
    hf_debug_variable variable = {.offset = (uint32_t)(address - info->base), .is_value = is_value};
    HF_TRY(intern(info, name, &variable.name));
    return hf_vector_push(&info->variables, variable);
}

static hf_error *add_c_rows(hf_debug_info *info, const hf_dwarf_lines *lines, hf_address_range code, hf_buffer *file)
{
    uint64_t end;
    for (uint64_t address = code.start; address < code.end; address = end) {
        file->length = 0;
        hf_source_frame source = {.line = hf_dwarf_lines_find_row(lines, address, file, &end)};
        source.file = hf_buffer_text(file);
        HF_TRY(hf_buffer_error(file));
        if (source.line == 0)
            break;
        HF_TRY(hf_debug_info_add_row(info, (uintptr_t)address, &source, 1));
    }
    return NULL;
}

hf_error *hf_debug_info_add_c_lines(hf_debug_info *info, const hf_dwarf_lines *lines, hf_address_range code)
{
    hf_buffer file = {0};
    hf_error *error = add_c_rows(info, lines, code, &file);
    hf_buffer_deinit(&file);
    return error;
}
