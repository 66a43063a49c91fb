/* A module's stream: its procedures with their inlined calls, and then its files and lines. */
#include "export/pdb/writer.h"

enum {
    FORMAT_C13 = 4,
    LANGUAGE_C = 0, /* there is no number for OCaml, and debuggers read a variable as C's */
    PROCESSOR_X86_64 = 0xD0,
    FILE_ENTRY_BYTES = 8,
};

enum {
    SYMBOL_END = 0x0006,
    SYMBOL_OBJECT = 0x1101,
    SYMBOL_PROCEDURE = 0x1110,
    SYMBOL_COMPILER = 0x113C,
    SYMBOL_INLINED = 0x114D,
    SYMBOL_INLINED_END = 0x114E,
    END_POINTER = 8, /* its offset in a procedure or an inlined call */
};

enum {
    PART_LINES = 0xF2,
    PART_FILES = 0xF4,
    PART_INLINEES = 0xF6,
};

enum {
    ANNOTATE_LINE = 6,
    ANNOTATE_LENGTH_AND_OFFSET = 12,
};

#define IS_STATEMENT UINT32_C(0x80000000)

typedef struct {
    hf_pdb_writer *writer;
    hf_buffer *stream;
    hf_buffer files;
    hf_map file_entries; /* their offsets, by name */
    hf_buffer inlinees;
    hf_map first_lines; /* that an inlined function's lines count from, by its id */
} module_writer;

static hf_error *entry_of_file(module_writer *module, hf_string_id name, uint32_t *entry_out)
{
    hf_pdb_writer *writer = module->writer;
    const uint64_t *entry = hf_map_find(&module->file_entries, name);
    *entry_out = (uint32_t)(entry ? *entry : module->files.length);
    if (entry)
        return NULL;

    uint64_t *offset = hf_map_slot(&writer->file_offsets, name);
    if (!offset)
        return &hf_out_of_memory;
    if (*offset == 0 && name != 0) {
        *offset = writer->file_names.length;
        hf_pdb_text(&writer->file_names, hf_strings_text(&writer->info->texts, name));
    }
    hf_buffer_u32(&module->files, (uint32_t)*offset);
    hf_buffer_u32(&module->files, 0); /* no checksum */
    HF_TRY(hf_vector_push(&writer->module_files, (uint32_t)*offset));
    return hf_map_put(&module->file_entries, name, *entry_out);
}

static hf_error *find_inlinee(module_writer *module, const hf_debug_place *place, uint32_t *id_out, uint32_t *line_out)
{
    hf_pdb_writer *writer = module->writer;
    uint64_t *id = hf_map_slot(&writer->inlinee_ids, hf_pair(place->function, place->file));
    if (!id)
        return &hf_out_of_memory;
    if (*id == 0) {
        *id = HF_PDB_FIRST_TYPE + writer->inlinees.count;
        HF_TRY(hf_vector_push(&writer->inlinees, place->function));
    }
    *id_out = (uint32_t)*id;
    const uint64_t *line = hf_map_find(&module->first_lines, *id);
    *line_out = line ? (uint32_t)*line : place->line;
    if (line)
        return NULL;

    uint32_t file;
    HF_TRY(entry_of_file(module, place->file, &file));
    hf_buffer_u32(&module->inlinees, *id_out);
    hf_buffer_u32(&module->inlinees, file);
    hf_buffer_u32(&module->inlinees, place->line);
    return hf_map_put(&module->first_lines, *id, place->line);
}

/* In one, two or four bytes, from the highest, whose first bits tell which. */
static void append_compressed(hf_buffer *stream, uint32_t number)
{
    unsigned length = number < 0x80 ? 1 : 2;
    length = number < 0x4000 ? length : 4;
    if (length > 1)
        number |= length == 2 ? 0x8000 : 0xC0000000;
    while (length-- > 0)
        hf_buffer_u8(stream, (uint8_t)(number >> 8 * length));
}

static void close_scope(hf_buffer *stream, size_t start, uint16_t kind)
{
    hf_pdb_patch(stream, start + END_POINTER, stream->length);
    hf_pdb_end_record(stream, hf_pdb_begin_record(stream, kind));
}

/* Each row has a nest of its own, as the frame tables do not tell two calls of a function from one. */
static hf_error *write_inlined(module_writer *module, const hf_debug_row *row, uint32_t start, uint32_t bytes,
                               size_t parent)
{
    hf_buffer *stream = module->stream;
    size_t scopes[HF_MAX_INLINED_FRAMES];
    for (size_t level = 0; level < row->inlined_count; level++) {
        const hf_debug_place *place = &module->writer->info->inlined.items[row->first_inlined + level];
        uint32_t id;
        uint32_t first_line;
        HF_TRY(find_inlinee(module, place, &id, &first_line));
        scopes[level] = hf_pdb_begin_record(stream, SYMBOL_INLINED);
        hf_buffer_u32(stream, (uint32_t)(level ? scopes[level - 1] : parent));
        hf_buffer_u32(stream, 0);
        hf_buffer_u32(stream, id);
        hf_buffer_u8(stream, ANNOTATE_LINE);
        append_compressed(stream, place->line < first_line ? 2 * (first_line - place->line) + 1
                                                           : 2 * (place->line - first_line));
        hf_buffer_u8(stream, ANNOTATE_LENGTH_AND_OFFSET);
        append_compressed(stream, bytes);
        append_compressed(stream, start);
        hf_pdb_end_record(stream, scopes[level]);
    }
    for (size_t level = row->inlined_count; level-- > 0;)
        close_scope(stream, scopes[level], SYMBOL_INLINED_END);
    return NULL;
}

static uint32_t end_of_row(const hf_debug_info *info, const hf_debug_procedure *procedure, size_t index)
{
    return index + 1 < procedure->row_count ? info->rows.items[procedure->first_row + index + 1].offset
                                            : procedure->end;
}

static hf_error *write_procedure(module_writer *module, size_t module_index, const hf_debug_procedure *procedure)
{
    const hf_debug_info *info = module->writer->info;
    hf_buffer *stream = module->stream;
    uint32_t bytes = procedure->end - procedure->offset;
    size_t start = hf_pdb_begin_record(stream, SYMBOL_PROCEDURE);
    hf_pdb_zeros(stream, 12); /* its parent, its end and its successor */
    hf_buffer_u32(stream, bytes);
    hf_buffer_u32(stream, 0); /* where its body starts and ends */
    hf_buffer_u32(stream, bytes - 1);
    hf_buffer_u32(stream, HF_PDB_FUNCTION_TYPE);
    hf_pdb_append_address(module->writer, stream, procedure->offset);
    hf_buffer_u8(stream, 0); /* flags */
    hf_pdb_text(stream, hf_strings_text(&info->texts, procedure->name));
    hf_pdb_end_record(stream, start);

    for (size_t index = 0; index < procedure->row_count; index++) {
        const hf_debug_row *row = &info->rows.items[procedure->first_row + index];
        HF_TRY(write_inlined(module, row, row->offset - procedure->offset,
                             end_of_row(info, procedure, index) - row->offset, start));
    }
    close_scope(stream, start, SYMBOL_END);
    return hf_pdb_list_procedure(module->writer, procedure, module_index, start);
}

/* One part for each run of rows in one file, as Wine reads only the first file of a part. */
static hf_error *write_lines(module_writer *module, const hf_debug_procedure *procedure)
{
    const hf_debug_info *info = module->writer->info;
    hf_buffer *stream = module->stream;
    for (uint32_t first = 0, count; first < procedure->row_count; first += count) {
        const hf_debug_row *rows = &info->rows.items[procedure->first_row + first];
        for (count = 1; first + count < procedure->row_count && rows[count].file == rows->file;)
            count++;
        uint32_t file;
        HF_TRY(entry_of_file(module, rows->file, &file));
        uint32_t start = first == 0 ? procedure->offset : rows->offset;
        uint32_t block_bytes = 12 + 8 * count;
        hf_buffer_u32(stream, PART_LINES);
        hf_buffer_u32(stream, 12 + block_bytes);
        hf_pdb_append_address(module->writer, stream, start);
        hf_buffer_u16(stream, 0); /* no columns */
        hf_buffer_u32(stream, end_of_row(info, procedure, first + count - 1) - start);
        hf_buffer_u32(stream, file);
        hf_buffer_u32(stream, count);
        hf_buffer_u32(stream, block_bytes);
        for (size_t index = 0; index < count; index++) {
            hf_buffer_u32(stream, rows[index].offset - start);
            hf_buffer_u32(stream, rows[index].line | IS_STATEMENT);
        }
    }
    return NULL;
}

static void write_head(hf_buffer *stream, const char *name)
{
    hf_buffer_u32(stream, FORMAT_C13);
    size_t start = hf_pdb_begin_record(stream, SYMBOL_OBJECT);
    hf_buffer_u32(stream, 0);
    hf_pdb_text(stream, name);
    hf_pdb_end_record(stream, start);

    /* Tools read the version as that of Microsoft's compiler, so it is a recent one of those. */
    static const uint16_t versions[] = {14, 0, 0, 0, 14, 0, 0, 0};
    start = hf_pdb_begin_record(stream, SYMBOL_COMPILER);
    hf_buffer_u32(stream, LANGUAGE_C);
    hf_buffer_u16(stream, PROCESSOR_X86_64);
    for (size_t index = 0; index < HF_COUNT(versions); index++)
        hf_buffer_u16(stream, versions[index]);
    hf_pdb_text(stream, "holdfast");
    hf_pdb_end_record(stream, start);
}

static hf_error *write_part(hf_buffer *stream, uint32_t kind, const hf_buffer *part)
{
    hf_buffer_u32(stream, kind);
    hf_buffer_u32(stream, (uint32_t)part->length);
    hf_buffer_append(stream, part->bytes, part->length);
    return hf_buffer_error(part);
}

static hf_error *write_all(module_writer *module, size_t module_index)
{
    const hf_debug_info *info = module->writer->info;
    const hf_debug_module *described = &info->modules.items[module_index];
    const hf_debug_procedure *procedures = &info->procedures.items[described->first_procedure];
    write_head(module->stream, hf_strings_text(&info->texts, described->name));
    hf_buffer_u32(&module->inlinees, 0); /* each has one file */
    for (size_t index = 0; index < described->procedure_count; index++)
        HF_TRY(write_procedure(module, module_index, &procedures[index]));

    hf_pdb_module_sizes sizes = {(uint32_t)module->stream->length};
    for (size_t index = 0; index < described->procedure_count; index++)
        HF_TRY(write_lines(module, &procedures[index]));
    if (module->first_lines.count > 0)
        HF_TRY(write_part(module->stream, PART_INLINEES, &module->inlinees));
    if (module->file_entries.count > 0)
        HF_TRY(write_part(module->stream, PART_FILES, &module->files));
    hf_buffer_u32(module->stream, 0); /* it refers to no global symbol */
    sizes.file_count = (uint32_t)(module->files.length / FILE_ENTRY_BYTES);
    return hf_vector_push(&module->writer->modules, sizes);
}

hf_error *hf_pdb_write_module(hf_pdb_writer *writer, size_t index)
{
    module_writer module = {writer, &writer->streams[HF_STREAM_FIRST_MODULE + index]};
    hf_error *error = write_all(&module, index);
    hf_buffer_deinit(&module.files);
    hf_map_deinit(&module.file_entries);
    hf_buffer_deinit(&module.inlinees);
    hf_map_deinit(&module.first_lines);
    return error;
}
