#include "base/suggest.h"

#include <stdbool.h>
#include <string.h>

#include "base/compiler.h"

enum {
    MAX_LENGTH = 64
};

static bool same_letter(char a, char b)
{
    int lower = a | 0x20;
    return a == b || (lower == (b | 0x20) && lower >= 'a' && lower <= 'z');
}

/* The fewest insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[MAX_LENGTH + 1][MAX_LENGTH + 1];
    for (size_t row = 0; row <= a_length; row++) {
        for (size_t column = 0; column <= b_length; column++) {
            if (row == 0 || column == 0) {
                cost[row][column] = (unsigned char)(row + column);
                continue;
            }
            int best = HF_MIN(cost[row - 1][column], cost[row][column - 1]) + 1;
            best = HF_MIN(best, cost[row - 1][column - 1] + !same_letter(a[row - 1], b[column - 1]));
            if (row > 1 && column > 1 && same_letter(a[row - 1], b[column - 2]) &&
                same_letter(a[row - 2], b[column - 1]))
                best = HF_MIN(best, cost[row - 2][column - 2] + 1);
            cost[row][column] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

hf_suggestion hf_suggestion_start(const char *wrong)
{
    /* One slip for every three letters or so. */
    return (hf_suggestion){wrong, NULL, HF_MIN(strlen(wrong) / 3 + 1, (size_t)3) + 1};
}

void hf_suggestion_consider(hf_suggestion *suggestion, const char *candidate)
{
    size_t wrong_length = strlen(suggestion->wrong);
    size_t length = strlen(candidate);
    if (wrong_length > MAX_LENGTH || length > MAX_LENGTH)
        return;

    bool abbreviated = wrong_length >= 3 && strncmp(candidate, suggestion->wrong, wrong_length) == 0;
    size_t distance = abbreviated ? 1 : edit_distance(suggestion->wrong, wrong_length, candidate, length);
    if (distance < suggestion->distance && distance < HF_MIN(wrong_length, length)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
