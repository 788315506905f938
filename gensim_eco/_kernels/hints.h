/* Hints to the cache and the pager. None is needed for a right result. */
#ifndef ECO_HINTS_H
#define ECO_HINTS_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
/* GCC drops calls of a function that only prefetches, as having no effect. The empty asm is one. */
#define ECO_PREFETCH(...) do { __builtin_prefetch(__VA_ARGS__); __asm__ volatile(""); } while (0)
#elif defined(_M_X64)
#include <xmmintrin.h>
#define ECO_PREFETCH(line) _mm_prefetch((const char *)(line), _MM_HINT_T0)
#else
#define ECO_PREFETCH(line) ((void)(line))
#endif

static inline void eco_prefetch(const void *start, size_t bytes) {
    uintptr_t end = (uintptr_t)start + bytes;
    for (uintptr_t line = (uintptr_t)start & ~(uintptr_t)63; line < end; line += 64)
        ECO_PREFETCH((const void *)line);
}

/* Into the second level, which can wait for more lines at once than the first. */
static inline void eco_prefetch_far(const void *start, size_t bytes) {
#if defined(__GNUC__)
    for (size_t at = 0; at < bytes + 63; at += 64) ECO_PREFETCH((const char *)start + at, 0, 2);
#endif
}

#if defined(__linux__)
#include <sys/mman.h>
#include <unistd.h>

/* Give back the whole pages of a range whose content is no longer needed. */
static inline void eco_release(void *start, size_t bytes) {
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t first = ((uintptr_t)start + page - 1) / page * page;
    uintptr_t end = ((uintptr_t)start + bytes) / page * page;
    if (first < end) madvise((void *)first, end - first, MADV_DONTNEED);
}

/* Get the pages of a range that is about to be written in one call, and not by a fault each. */
static inline void eco_claim(void *start, size_t bytes) {
#ifdef MADV_POPULATE_WRITE
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE), first = (uintptr_t)start / page * page;
    madvise((void *)first, (uintptr_t)start + bytes - first, MADV_POPULATE_WRITE);
#endif
}
#else
static inline void eco_release(void *start, size_t bytes) {}
static inline void eco_claim(void *start, size_t bytes) {}
#endif

#endif
