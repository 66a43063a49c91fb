#include "cpu/objects.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "base/compiler.h"
#include "base/memory.h"
#include "base/slice.h"

static const hf_objects none;
static const hf_objects *_Atomic published = &none;

typedef struct {
    hf_objects *objects; /* NULL while counting */
    size_t capacity;
    uint64_t loads;
    uint64_t unloads;
} listing;

static int add_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    listing *list = context;
    list->loads = info->dlpi_adds;
    list->unloads = info->dlpi_subs;
    if (!list->objects) {
        list->capacity++;
        return 0;
    }

    hf_object object = {.code_start = UINTPTR_MAX, .bias = info->dlpi_addr};
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            object.unwind_index = (const uint8_t *)start;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) && (segment->p_flags & PF_R)) {
            object.code_start = HF_MIN(object.code_start, start);
            object.code_end = HF_MAX(object.code_end, start + segment->p_memsz);
        }
    }
    const char *slash = strrchr(info->dlpi_name, '/');
    object.is_recorder = hf_slice_starts_with(hf_slice_of(slash ? slash + 1 : info->dlpi_name), "holdfast-");
    object.path = list->objects->count < list->capacity ? hf_duplicate(info->dlpi_name, strlen(info->dlpi_name)) : NULL;
    if (object.path)
        list->objects->items[list->objects->count++] = object;
    return 0;
}

void hf_objects_refresh(void)
{
    listing list = {0};
    dl_iterate_phdr(add_object, &list);
    const hf_objects *current = hf_objects_current();
    if (current != &none && list.loads == current->loads && list.unloads == current->unloads)
        return;

    list.objects = hf_allocate(1, sizeof *list.objects + list.capacity * sizeof(hf_object));
    if (!list.objects) {
        atomic_store(&published, &none);
        return;
    }
    list.objects->loads = list.loads;
    list.objects->unloads = list.unloads;
    dl_iterate_phdr(add_object, &list);
    atomic_store(&published, list.objects);
}

const hf_objects *hf_objects_current(void)
{
    return atomic_load(&published);
}

const hf_object *hf_objects_find(const hf_objects *objects, uintptr_t address)
{
    for (const hf_object *object = objects->items; object < objects->items + objects->count; object++) {
        if (address >= object->code_start && address < object->code_end)
            return object;
    }
    return NULL;
}

bool hf_objects_are_same(const hf_object *first, const hf_object *second)
{
    return first->code_start == second->code_start && first->code_end == second->code_end &&
           strcmp(first->path, second->path) == 0;
}
