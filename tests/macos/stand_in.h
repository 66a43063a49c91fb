/* Included first, it makes musl's headers stand in for those of macOS. There uint64_t is another type than size_t, and
 * a few names exist that musl lacks. */
typedef long long int64_t;
typedef unsigned long long uint64_t;
#define __DEFINED_int64_t
#define __DEFINED_uint64_t

#include <inttypes.h>

#undef __PRI64
#undef INT64_C
#undef UINT64_C
#undef UINT64_MAX
#define __PRI64 "ll"
#define INT64_C(number) number##LL
#define UINT64_C(number) number##ULL
#define UINT64_MAX 0xffffffffffffffffULL

typedef struct {
    unsigned flags;
    int position_mode;
    int64_t offset;
    int64_t length;
    int64_t allocated;
} fstore_t;

enum {
    F_PEOFPOSMODE = 3,
    F_ALLOCATEALL = 4,
    F_PREALLOCATE = 42,
};

int getpeereid(int descriptor, unsigned *user, unsigned *group);
