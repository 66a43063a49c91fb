/* Runs the code for macOS on Linux, over a mock of what it calls there.
 *
 *     mock_system file arm64|x86_64 FILE     the symbols of a file
 *     mock_system loaded FILE...             each file's slide as it is loaded, then the symbols of the process
 *     mock_system process                    the executable and the sizes in memory
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/bytes.h"
#include "object/macho_file.h"
#include "os/macos/libsystem.h"
#include "os/macos/own_process.h"

static const struct mach_header *images[16];
static uint32_t image_count;
unsigned mach_task_self_ = 0x203;

uint32_t _dyld_image_count(void)
{
    return image_count + 1; /* the last has just been unloaded */
}

const struct mach_header *_dyld_get_image_header(uint32_t index)
{
    return images[index];
}

int proc_pidpath(int pid, void *path, uint32_t room)
{
    errno = EINVAL;
    bool is_valid = (uint64_t)pid == hf_process_id() && room >= 1024 && room <= 4096;
    return is_valid ? sprintf(path, "/Applications/server") : 0;
}

size_t malloc_size(const void *block)
{
    return block ? 48 : 0;
}

/* Each 64-bit field holds a thousand times its offset, counted from the end of the structure. */
int task_info(unsigned task, unsigned flavour, int *information, unsigned *count)
{
    if (task != mach_task_self_ || flavour != 22 || *count != 36)
        return 4;
    for (uint64_t offset = 0; offset < 144; offset += 8)
        hf_store_u64((uint8_t *)information + offset, (144 - offset) * 1000);
    return 0;
}

static hf_slice contents_of(const char *path)
{
    hf_slice file = {0};
    file.text = hf_path_map(path, &file.length);
    return file;
}

/* As the loader does, it puts each segment at its address plus one slide, and leaves no more of the file. */
static void load(const char *path)
{
    const uint8_t *file = (const uint8_t *)contents_of(path).text;
    uint8_t *header = mmap(NULL, 16 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const uint8_t *command = file + 32;
    uintptr_t slide = 0;
    for (uint32_t left = hf_load_u32(file + 16); left > 0; left--, command += hf_load_u32(command + 4)) {
        if (hf_load_u32(command) != 0x19 || hf_load_u64(command + 48) == 0)
            continue;
        if (strcmp((const char *)command + 8, "__TEXT") == 0)
            slide = (uintptr_t)header - hf_load_u64(command + 24);
        memcpy((void *)(hf_load_u64(command + 24) + slide), file + hf_load_u64(command + 40),
               hf_load_u64(command + 48));
    }
    images[image_count++] = (const struct mach_header *)header;
    printf("%" PRIuPTR "\n", slide);
}

static int describe_process(void)
{
    errno = 0;
    const char *executable = hf_macos_executable();
    int left_errno = errno;
    hf_system_memory memory = hf_macos_memory();
    printf("%s\n%" PRIu64 " %" PRIu64 " %" PRIu64 "\n%zu\n", executable, memory.resident, memory.peak_resident,
           memory.mapped_files, hf_macos_block_bytes((uintptr_t)&memory));
    return left_errno;
}

int main(int count, char **words)
{
    if (strcmp(words[1], "process") == 0)
        return describe_process();

    hf_symbols symbols = {0};
    hf_error *error;
    if (strcmp(words[1], "file") == 0) {
        hf_macho_processor processor = strcmp(words[2], "arm64") == 0 ? HF_MACHO_ARM64 : HF_MACHO_X86_64;
        error = hf_macho_add_file(&symbols, contents_of(words[3]), processor);
    } else {
        for (int index = 2; index < count; index++)
            load(words[index]);
        error = hf_symbols_load_own(&symbols);
    }
    if (error) {
        fprintf(stderr, "%s\n", error->message);
        return EXIT_FAILURE;
    }
    for (size_t index = 0; index < symbols.all.count; index++)
        printf("%" PRIuPTR " %s\n", symbols.all.items[index].address, symbols.all.items[index].name);
    return EXIT_SUCCESS;
}
