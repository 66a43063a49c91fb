#include "capture/attach/windows/pe_image.h"

#include "object/pe_file.h"
#include "object/windows/image_symbols.h"
#include "ocaml/stripped_symbols.h"
#include "os/os.h"

/* The file stays mapped for as long as the image lasts. */
static hf_error *open_executable(hf_image *image, const char *path, hf_pe_file *file_out)
{
    HF_TRY(hf_vector_reserve(&image->open_files, image->open_files.count + 1));
    hf_slice bytes = {0};
    bytes.text = hf_path_map(path, &bytes.length);
    if (!bytes.text)
        return hf_error_create(HF_ERROR_SYSTEM, "cannot read %s", path);
    HF_TRY(hf_vector_push(&image->open_files, bytes));
    return hf_error_prefix(hf_pe_file_init(file_out, bytes.text, bytes.length), "%s", path);
}

/* GNU's linker gives them a section, and MSVC's puts them after the variables that the file holds. */
static void note_variables(hf_image *image, const hf_pe_file *file, uintptr_t base)
{
    for (size_t index = 0; index < file->headers.section_count; index++) {
        hf_pe_section section = hf_pe_section_at(&file->headers, index);
        bool is_variables = hf_slice_equals(section.name, ".bss") || hf_slice_equals(section.name, ".data");
        if (!is_variables || section.bytes <= section.file_bytes)
            continue;
        /* What the file holds is rounded up. */
        uint32_t padding = HF_MIN(section.file_bytes, hf_pe_file_field(file, HF_PE_AT_FILE_ALIGNMENT));
        image->zeroed_start = base + section.offset + section.file_bytes - padding;
        image->zeroed_end = base + section.offset + section.bytes;
    }
}

/* A running program's file can be renamed, and another put in its place. The loader changes the base in the header. */
static bool is_loaded_at(hf_image *image, const hf_pe_file *file, uintptr_t base)
{
    const hf_pe_headers *headers = &file->headers;
    size_t length = (size_t)headers->section_count * HF_PE_SECTION_BYTES;
    const char *sections = hf_image_copied_bytes(image, base + (uintptr_t)(headers->sections - file->bytes), length);
    hf_address_space space = hf_image_space(image);
    uint32_t link_time = hf_space_u32(&space, base + headers->coff_offset + HF_PE_AT_LINK_TIME);
    return sections && memcmp(sections, headers->sections, length) == 0 &&
           link_time == hf_pe_file_field(file, HF_PE_AT_LINK_TIME);
}

hf_error *hf_image_load_modules(hf_image *image, hf_symbols *symbols)
{
    const hf_loaded_file *executable = &image->loaded.items[0];
    image->executable = executable->path;
    hf_pe_file file = {0};
    HF_TRY(open_executable(image, executable->path, &file));
    if (!file.bytes || !is_loaded_at(image, &file, executable->start))
        return hf_error_create(HF_ERROR_UNRECOGNISED, "%s has been replaced since the process began", executable->path);
    note_variables(image, &file, executable->start);
    HF_TRY(hf_ocaml_add_pe_symbols(file.bytes, file.length, executable->start, symbols));
    for (const hf_loaded_file *library = executable + 1; library < executable + image->loaded.count; library++)
        HF_TRY(hf_symbols_add_image_file(symbols, library->path, library->start, hf_ocaml_add_pe_symbols));
    return hf_symbols_sort(symbols);
}

/* The program lies at the base that its file prefers, for which its pointers are right as they are. */
hf_error *hf_image_load_unstarted(hf_image *image, const char *path, hf_symbols *symbols)
{
    hf_pe_file file = {0};
    image->executable = "it";
    HF_TRY(open_executable(image, path, &file));
    for (size_t index = 0; index < file.headers.section_count; index++) {
        hf_pe_section section = hf_pe_section_at(&file.headers, index);
        uintptr_t start = file.base + section.offset;
        if (section.file_bytes)
            HF_TRY(hf_vector_push(&image->stored,
                                  (hf_memory_range){start, start + HF_MIN(section.bytes, section.file_bytes),
                                                    (char *)file.bytes + section.file_offset}));
    }
    HF_TRY(hf_error_prefix(hf_ocaml_add_pe_symbols(file.bytes, file.length, file.base, symbols), "%s", path));
    return hf_symbols_sort(symbols);
}
