/* The few compiler extensions in use, each with a fallback that MSVC accepts. */
#ifndef HF_BASE_COMPILER_H
#define HF_BASE_COMPILER_H

#if defined(__MINGW32__) && !defined(__clang__)
#define HF_PRINTF(format_index, first_index) __attribute__((format(gnu_printf, format_index, first_index)))
#elif defined(__GNUC__)
#define HF_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#else
#define HF_PRINTF(format_index, first_index)
#endif

#ifdef __GNUC__
#define HF_MUST_USE __attribute__((warn_unused_result))
#define HF_ALWAYS_INLINE inline __attribute__((always_inline))
#define HF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HF_PREFETCH(address) __builtin_prefetch(address)
#else
#define HF_MUST_USE
#define HF_ALWAYS_INLINE inline
#define HF_UNLIKELY(condition) (condition)
#define HF_PREFETCH(address) ((void)(address))
#endif

#ifdef _MSC_VER
#define HF_THREAD_LOCAL __declspec(thread)
#else
#define HF_THREAD_LOCAL _Thread_local
#endif

#define HF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HF_MAX(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, for qsort. */
#define HF_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
