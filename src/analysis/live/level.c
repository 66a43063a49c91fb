#include "analysis/live/level.h"

#include "base/compiler.h"

#define FIRST_STEP UINT64_C(10000000)

static hf_level_point higher(hf_level_point first, hf_level_point second)
{
    return !first.is_known || (second.is_known && second.bytes > first.bytes) ? second : first;
}

void hf_level_advance(hf_level *level, uint64_t time)
{
    if (level->step == 0) {
        level->start = time;
        level->step = FIRST_STEP;
    }
    while (time > level->start && time - level->start >= (level->current + 1) * level->step) {
        if (++level->current == HF_LEVEL_POINTS) {
            for (size_t index = 0; index < HF_LEVEL_POINTS / 2; index++)
                level->points[index] = higher(level->points[2 * index], level->points[2 * index + 1]);
            level->current /= 2;
            level->step *= 2;
        }
        level->points[level->current] = level->now;
    }
}

void hf_level_set(hf_level *level, hf_level_point point)
{
    level->now = point;
    level->points[level->current] = higher(level->points[level->current], point);
}

hf_level_point hf_level_between(const hf_level *level, uint64_t from, uint64_t to)
{
    hf_level_point most = {0};
    if (level->step == 0 || to < level->start)
        return most;
    uint64_t first = (from - HF_MIN(from, level->start)) / level->step;
    uint64_t last = (to - level->start) / level->step;
    for (uint64_t index = first; index <= HF_MIN(last, level->current); index++)
        most = higher(most, level->points[index]);
    return last > level->current ? higher(most, level->now) : most;
}

void hf_flow_add(hf_flow *flow, uint64_t time, double amount)
{
    uint64_t step = time / HF_FLOW_STEP;
    size_t place = step % HF_FLOW_STEPS;
    if (step < flow->steps[place])
        return;
    flow->amounts[place] = amount + (step == flow->steps[place] ? flow->amounts[place] : 0);
    flow->steps[place] = step;
}

double hf_flow_sum(const hf_flow *flow, uint64_t from, uint64_t to)
{
    double sum = 0;
    for (size_t place = 0; place < HF_FLOW_STEPS; place++) {
        uint64_t start = flow->steps[place] * HF_FLOW_STEP;
        sum += start + HF_FLOW_STEP > from && start < to ? flow->amounts[place] : 0;
    }
    return sum;
}
