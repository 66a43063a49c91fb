#include "base/queue.h"

static bool comes_first(hf_queue_item a, hf_queue_item b)
{
    return a.priority != b.priority ? a.priority < b.priority : a.value < b.value;
}

hf_error *hf_queue_push(hf_queue *queue, uint64_t priority, uint64_t value)
{
    hf_queue_item item = {priority, value};
    HF_TRY(hf_vector_push(queue, item));

    size_t hole = queue->count - 1;
    for (; hole > 0 && comes_first(item, queue->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        queue->items[hole] = queue->items[(hole - 1) / 2];
    queue->items[hole] = item;
    return NULL;
}

hf_queue_item hf_queue_pop(hf_queue *queue)
{
    hf_queue_item first = queue->items[0];
    hf_queue_item moved = queue->items[--queue->count];
    size_t hole = 0;
    for (size_t child = 1; child < queue->count; child = 2 * hole + 1) {
        if (child + 1 < queue->count && comes_first(queue->items[child + 1], queue->items[child]))
            child++;
        if (!comes_first(queue->items[child], moved))
            break;
        queue->items[hole] = queue->items[child];
        hole = child;
    }
    queue->items[hole] = moved;
    return first;
}
