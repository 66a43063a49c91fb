// Keeps 1000, 2000, 3072 and 4000 bytes by four kinds of new, and frees more. ENTRY names its function.
#include <cstdint>
#include <cstdlib>
#include <new>

struct alignas(256) Aligned {
    char bytes[3072];
};

struct Plain {
    char bytes[1000];
};

static void *volatile kept;
static volatile std::size_t too_much = SIZE_MAX / 4;

template <typename Type> static inline __attribute__((always_inline)) Type *keep(Type *block)
{
    kept = block;
    return static_cast<Type *>(kept);
}

extern "C" __attribute__((noinline)) void ENTRY()
{
    delete keep(new Plain);
    delete[] keep(new char[50000]);
    delete keep(new Aligned);
    keep(new Plain);
    keep(new char[2000]);
    if (reinterpret_cast<std::uintptr_t>(keep(new Aligned)) % 256)
        std::abort();
    keep(new (std::nothrow) char[4000]);
    if (keep(new (std::nothrow) char[too_much]))
        std::abort();
    try {
        keep(new char[too_much]);
        std::abort();
    } catch (const std::bad_alloc &) {
    }
}
