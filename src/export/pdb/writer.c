/* The streams that say what a PDB is and what it holds. */
#include "export/pdb/writer.h"

#include "arch/checksum.h"

enum {
    NO_STREAM = 0xffff,
    MOST_FILES = 0xffff, /* of a module */

    IDENTITY_VERSION = 20000404,
    HAS_IDS = 20140508,
    CONTENTS_VERSION = 19990903,
    LINKER_VERSION = 0x8000 | 14 << 8 | 11,
    CONTENTS_HEAD_BYTES = 64,
    EXTRA_STREAM_COUNT = 11,
    EXTRA_SECTION_HEADERS = 5,
};

/* Flags in the map of sections. */
enum {
    MAP_READ = 1,
    MAP_WRITE = 2,
    MAP_EXECUTE = 4,
    MAP_32_BITS = 8,
    MAP_SELECTOR = 0x100,
    MAP_ABSOLUTE = 0x200,
};

#define NAMES_SIGNATURE UINT32_C(0xEFFEEFFE)
#define CONTRIBUTIONS_VERSION (UINT32_C(0xeffe0000) + 19970605)

/* The texts, then a hash table of their offsets, with linear probing. */
static void write_names(hf_buffer *stream, const char *texts, size_t length)
{
    size_t count = 0;
    for (size_t offset = 1; offset < length; offset++)
        count += texts[offset] == 0;
    size_t slot_count = 2 * count + 1;
    hf_buffer_u32(stream, NAMES_SIGNATURE);
    hf_buffer_u32(stream, 1); /* which hash */
    hf_buffer_u32(stream, (uint32_t)length);
    hf_buffer_append(stream, texts, length);
    hf_buffer_u32(stream, (uint32_t)slot_count);
    size_t slots = stream->length;
    hf_pdb_zeros(stream, 4 * slot_count);
    hf_buffer_u32(stream, (uint32_t)count);

    for (size_t offset = 1; offset < length && !stream->failed; offset += strlen(texts + offset) + 1) {
        size_t slot = hf_pdb_hash(hf_slice_of(texts + offset)) % slot_count;
        while (hf_load_u32(stream->bytes + slots + 4 * slot))
            slot = (slot + 1) % slot_count;
        hf_pdb_patch(stream, slots + 4 * slot, offset);
    }
}

static void write_contribution(const hf_pdb_writer *writer, hf_buffer *stream, size_t index)
{
    const hf_debug_module *module = &writer->info->modules.items[index];
    const hf_debug_procedure *first = &writer->info->procedures.items[module->first_procedure];
    hf_pdb_address address = hf_pdb_address_of(writer, first->offset);
    hf_buffer_u32(stream, address.section);
    hf_buffer_u32(stream, address.offset);
    hf_buffer_u32(stream, first[module->procedure_count - 1].end - first->offset);
    hf_buffer_u32(stream, hf_pe_section_at(&writer->file->headers, (size_t)address.section - 1).flags);
    hf_buffer_u32(stream, (uint32_t)index);
    hf_pdb_zeros(stream, 8); /* two checksums */
}

static void write_modules(const hf_pdb_writer *writer, hf_buffer *stream)
{
    for (size_t index = 0; index < writer->modules.count; index++) {
        hf_pdb_module_sizes sizes = writer->modules.items[index];
        const char *name = hf_strings_text(&writer->info->texts, writer->info->modules.items[index].name);
        hf_buffer_u32(stream, 0);
        write_contribution(writer, stream, index);
        hf_buffer_u16(stream, 0); /* flags */
        hf_buffer_u16(stream, (uint16_t)(HF_STREAM_FIRST_MODULE + index));
        hf_buffer_u32(stream, sizes.symbol_bytes);
        hf_buffer_u32(stream, 0); /* of lines in the older form */
        hf_buffer_u32(stream,
                      (uint32_t)writer->streams[HF_STREAM_FIRST_MODULE + index].length - sizes.symbol_bytes - 4);
        hf_buffer_u32(stream, sizes.file_count);
        hf_pdb_zeros(stream, 12);
        hf_pdb_text(stream, name);
        hf_pdb_text(stream, name); /* that of its library */
        hf_pdb_align(stream, 4);
    }
}

static void write_contributions(const hf_pdb_writer *writer, hf_buffer *stream)
{
    hf_buffer_u32(stream, CONTRIBUTIONS_VERSION);
    for (size_t index = 0; index < writer->modules.count; index++)
        write_contribution(writer, stream, index);
}

/* One more entry than there are sections, for absolute addresses. */
static void write_section_map(const hf_pdb_writer *writer, hf_buffer *stream)
{
    const hf_pe_headers *headers = &writer->file->headers;
    hf_buffer_u16(stream, headers->section_count + 1);
    hf_buffer_u16(stream, headers->section_count + 1);
    for (size_t index = 0; index <= headers->section_count; index++) {
        hf_pe_section section = {.bytes = UINT32_MAX};
        unsigned flags = MAP_ABSOLUTE;
        if (index < headers->section_count) {
            section = hf_pe_section_at(headers, index);
            flags = MAP_SELECTOR | MAP_READ | (section.flags & HF_PE_SECTION_IS_WRITABLE ? MAP_WRITE : 0) |
                    (section.flags & HF_PE_SECTION_EXECUTES ? MAP_EXECUTE : 0);
        }
        hf_buffer_u16(stream, (uint16_t)(flags | MAP_32_BITS));
        hf_buffer_u32(stream, 0); /* no overlay or group */
        hf_buffer_u16(stream, (uint16_t)(index + 1));
        hf_buffer_u32(stream, UINT32_MAX); /* no name or class */
        hf_buffer_u32(stream, 0);
        hf_buffer_u32(stream, section.bytes);
    }
}

/* The total and the first index of each module have 16 bits, and readers work them out from the counts. */
static void write_files(const hf_pdb_writer *writer, hf_buffer *stream)
{
    hf_buffer_u16(stream, (uint16_t)writer->modules.count);
    hf_buffer_u16(stream, (uint16_t)writer->module_files.count);
    for (size_t index = 0, first = 0; index < writer->modules.count; first += writer->modules.items[index++].file_count)
        hf_buffer_u16(stream, (uint16_t)first);
    for (size_t index = 0; index < writer->modules.count; index++)
        hf_buffer_u16(stream, (uint16_t)writer->modules.items[index].file_count);
    for (size_t index = 0; index < writer->module_files.count; index++)
        hf_buffer_u32(stream, writer->module_files.items[index]);
    hf_buffer_append(stream, writer->file_names.bytes, writer->file_names.length);
    hf_pdb_align(stream, 4);
}

static void write_edited_names(const hf_pdb_writer *writer, hf_buffer *stream)
{
    (void)writer;
    write_names(stream, "", 1);
}

static void write_extra_streams(const hf_pdb_writer *writer, hf_buffer *stream)
{
    (void)writer;
    for (size_t index = 0; index < EXTRA_STREAM_COUNT; index++)
        hf_buffer_u16(stream, index == EXTRA_SECTION_HEADERS ? HF_STREAM_SECTIONS : NO_STREAM);
}

static void write_contents(const hf_pdb_writer *writer)
{
    static const struct {
        void (*write)(const hf_pdb_writer *writer, hf_buffer *stream);
        size_t size_at; /* in the head */
    } parts[] = {
        {write_modules, 24}, {write_contributions, 28}, {write_section_map, 32},
        {write_files, 36},   {write_edited_names, 52},  {write_extra_streams, 48},
    };
    hf_buffer *stream = &writer->streams[HF_STREAM_CONTENTS];
    hf_buffer_u32(stream, UINT32_MAX);
    hf_buffer_u32(stream, CONTENTS_VERSION);
    hf_buffer_u32(stream, HF_PDB_AGE);
    hf_buffer_u32(stream, HF_STREAM_GLOBALS | (uint32_t)LINKER_VERSION << 16);
    hf_buffer_u32(stream, HF_STREAM_PUBLICS);
    hf_buffer_u32(stream, HF_STREAM_RECORDS);
    hf_pdb_zeros(stream, 34);
    hf_buffer_u16(stream, HF_PE_MACHINE_AMD64);
    hf_pdb_align(stream, CONTENTS_HEAD_BYTES);
    for (size_t index = 0; index < HF_COUNT(parts); index++) {
        size_t start = stream->length;
        parts[index].write(writer, stream);
        hf_pdb_patch(stream, parts[index].size_at, stream->length - start);
    }
}

/* It ends in a hash table of the streams that have names, which has one entry in two slots. */
static void write_identity(hf_buffer *stream, const uint8_t *guid)
{
    static const char name[] = "/names";
    hf_buffer_u32(stream, IDENTITY_VERSION);
    hf_buffer_u32(stream, hf_load_u32(guid)); /* in place of a time */
    hf_buffer_u32(stream, HF_PDB_AGE);
    hf_buffer_append(stream, guid, HF_PDB_GUID_BYTES);
    hf_buffer_u32(stream, sizeof name);
    hf_pdb_text(stream, name);

    uint32_t used_slots = UINT32_C(1) << hf_pdb_hash(hf_slice_of(name)) % 2;
    const uint32_t table[] = {1, 2, 1, used_slots, 0, 0, HF_STREAM_NAMES, 0, HAS_IDS};
    for (size_t index = 0; index < HF_COUNT(table); index++)
        hf_buffer_u32(stream, table[index]);
}

static void make_guid(const hf_pdb_writer *writer, size_t stream_count, uint8_t *guid)
{
    const hf_pe_file *file = writer->file;
    uint32_t of_streams = 0;
    for (size_t index = 0; index < stream_count; index++) {
        if (writer->streams[index].length > 0)
            of_streams = hf_crc32c(of_streams, writer->streams[index].bytes, writer->streams[index].length);
    }
    guid = hf_store_u64(guid, hf_hash_bytes(file->bytes, file->length));
    hf_store_u32(hf_store_u32(guid, hf_crc32c(0, file->bytes, file->length)), of_streams);
}

static hf_error *write_streams(hf_pdb_writer *writer, size_t stream_count, hf_buffer *output, uint8_t *guid_out)
{
    hf_buffer_u8(&writer->file_names, 0);
    HF_TRY(hf_pdb_list_variables(writer));
    for (size_t index = 0; index < writer->info->modules.count; index++) {
        HF_TRY(hf_pdb_write_module(writer, index));
        if (writer->modules.items[index].file_count > MOST_FILES)
            return hf_error_create(HF_ERROR_LIMIT, "a unit has code from more files than a PDB can list");
    }
    HF_TRY(hf_buffer_error(&writer->file_names));
    hf_pdb_write_symbols(writer);
    HF_TRY(hf_pdb_write_types(writer));
    write_names(&writer->streams[HF_STREAM_NAMES], (const char *)writer->file_names.bytes, writer->file_names.length);
    const hf_pe_headers *headers = &writer->file->headers;
    hf_buffer_append(&writer->streams[HF_STREAM_SECTIONS], headers->sections,
                     (size_t)headers->section_count * HF_PE_SECTION_BYTES);
    write_contents(writer);
    make_guid(writer, stream_count, guid_out);
    write_identity(&writer->streams[HF_STREAM_IDENTITY], guid_out);
    return hf_pdb_container_write(writer->streams, stream_count, output);
}

hf_error *hf_pdb_write(const hf_debug_info *info, const hf_pe_file *file, hf_buffer *output,
                       uint8_t guid_out[HF_PDB_GUID_BYTES])
{
    size_t stream_count = HF_STREAM_FIRST_MODULE + info->modules.count;
    if (stream_count >= NO_STREAM)
        return hf_error_create(HF_ERROR_LIMIT, "it has more compilation units than a PDB can list");
    hf_pdb_writer writer = {info, file, hf_array_new(hf_buffer, stream_count)};
    if (!writer.streams)
        return &hf_out_of_memory;

    hf_error *error = write_streams(&writer, stream_count, output, guid_out);
    for (size_t index = 0; index < stream_count; index++)
        hf_buffer_deinit(&writer.streams[index]);
    hf_free(writer.streams);
    hf_vector_deinit(&writer.globals);
    hf_vector_deinit(&writer.publics);
    hf_vector_deinit(&writer.modules);
    hf_vector_deinit(&writer.module_files);
    hf_buffer_deinit(&writer.file_names);
    hf_map_deinit(&writer.file_offsets);
    hf_vector_deinit(&writer.inlinees);
    hf_map_deinit(&writer.inlinee_ids);
    return error;
}
