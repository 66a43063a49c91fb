#include "capture/attach/image.h"

#include "os/os.h"

void hf_image_deinit(hf_image *image)
{
    for (size_t index = 0; index < image->open_files.count; index++)
        hf_path_unmap(image->open_files.items[index].text, image->open_files.items[index].length);
    hf_vector_deinit(&image->open_files);
    hf_vector_deinit(&image->copied);
    hf_vector_deinit(&image->stored);
    hf_vector_deinit(&image->threads);
    hf_vector_deinit(&image->loaded);
    hf_arena_deinit(&image->texts);
}

/* Neighbours are joined, as a block may lie across two. */
hf_error *hf_image_add_memory(hf_image *image, hf_memory_range range)
{
    if (image->copied.count == 0)
        return hf_vector_push(&image->copied, range);
    hf_memory_range *last = &image->copied.items[image->copied.count - 1];
    if (last->end != range.start || last->bytes + (last->end - last->start) != range.bytes)
        return hf_vector_push(&image->copied, range);
    last->end = range.end;
    return NULL;
}

/* Where pages are large, a small file's first page is mapped again for its data. */
hf_error *hf_image_add_file(hf_image *image, uintptr_t start, const char *path)
{
    if (image->loaded.count > 0 && strcmp(image->loaded.items[image->loaded.count - 1].path, path) == 0)
        return NULL;
    const char *copy = hf_arena_duplicate(&image->texts, path, strlen(path));
    return copy ? hf_vector_push(&image->loaded, (hf_loaded_file){start, copy}) : &hf_out_of_memory;
}

static char *bytes_in(const hf_memory_range *range, uintptr_t address, size_t length)
{
    bool is_inside = address >= range->start && address <= range->end && length <= range->end - address;
    return is_inside ? range->bytes + (address - range->start) : NULL;
}

char *hf_image_copied_bytes(hf_image *image, uintptr_t address, size_t length)
{
    const hf_memory_ranges *ranges = &image->copied;
    char *bytes = image->last_used < ranges->count ? bytes_in(&ranges->items[image->last_used], address, length) : NULL;
    if (bytes || ranges->count == 0)
        return bytes;

    size_t low = 0;
    for (size_t high = ranges->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (ranges->items[middle].start <= address)
            low = middle;
        else
            high = middle;
    }
    image->last_used = low;
    return bytes_in(&ranges->items[low], address, length);
}

static const void *translate(void *context, uintptr_t address, size_t length)
{
    hf_image *image = context;
    const char *bytes = hf_image_copied_bytes(image, address, length);
    for (size_t index = 0; !bytes && index < image->stored.count; index++)
        bytes = bytes_in(&image->stored.items[index], address, length);
    return bytes;
}

hf_address_space hf_image_space(hf_image *image)
{
    return (hf_address_space){translate, image};
}

void hf_image_store(hf_image *image, uintptr_t address, uintptr_t word)
{
    char *bytes = hf_image_copied_bytes(image, address, sizeof word);
    if (bytes)
        memcpy(bytes, &word, sizeof word);
}
