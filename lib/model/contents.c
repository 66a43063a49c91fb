#include "model/contents.h"

#include <string.h>

#include "base/bytes.h"

static void records_deinit(hf_contents_records *records)
{
    hf_buffer_deinit(&records->bytes);
    hf_vector_deinit(&records->group_starts);
}

void hf_heap_contents_deinit(hf_heap_contents *contents)
{
    records_deinit(&contents->of_nodes);
    records_deinit(&contents->of_constants);
    hf_vector_deinit(&contents->constants);
    *contents = (hf_heap_contents){0};
}

hf_error *hf_contents_records_add(hf_contents_records *records, uint32_t number, hf_contents_record record)
{
    while (records->group_starts.count <= number / HF_CONTENTS_GROUP_SIZE)
        HF_TRY(hf_vector_push(&records->group_starts, records->bytes.length));

    uint8_t *room = hf_buffer_room(&records->bytes, HF_CONTENTS_HEAD_BYTES + record.length);
    if (!room)
        return &hf_out_of_memory;
    room[0] = (uint8_t)(number % HF_CONTENTS_GROUP_SIZE << HF_CONTENTS_KIND_BITS | record.kind);
    memcpy(hf_store_u16(room + 1, (uint16_t)record.length), record.body, record.length);
    records->bytes.length += HF_CONTENTS_HEAD_BYTES + record.length;
    return NULL;
}

hf_contents_record hf_contents_records_find(const hf_contents_records *records, uint32_t number)
{
    const hf_u64_vector *starts = &records->group_starts;
    size_t group = number / HF_CONTENTS_GROUP_SIZE;
    if (group >= starts->count)
        return (hf_contents_record){0};

    uint64_t end = group + 1 < starts->count ? starts->items[group + 1] : records->bytes.length;
    for (uint64_t offset = starts->items[group]; offset < end;) {
        const uint8_t *head = records->bytes.bytes + offset;
        size_t length = hf_load_u16(head + 1);
        if (head[0] >> HF_CONTENTS_KIND_BITS == number % HF_CONTENTS_GROUP_SIZE) {
            hf_contents_kind kind = (hf_contents_kind)(head[0] % (1U << HF_CONTENTS_KIND_BITS));
            return (hf_contents_record){kind, head + HF_CONTENTS_HEAD_BYTES, length};
        }
        offset += HF_CONTENTS_HEAD_BYTES + length;
    }
    return (hf_contents_record){0};
}
