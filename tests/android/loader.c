/* Stands in for Android's linker, which no package holds. It maps arm64 libraries, bionic first,
 * starts them as Android 6 does, and calls the `main` of one. From then on only bionic runs.
 *
 *     loader LIBRARY... -- ARGUMENT...
 */
#define _GNU_SOURCE
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LIBRARIES = 16 };

typedef struct {
    const char *file;
    const Elf64_Shdr *sections;
    int section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    const char *names;
    char *base;
} Library;

static Library libraries[MOST_LIBRARIES];
static int library_count;

static void *map(size_t size, int protection, int flags, int descriptor) {
    void *address = mmap(NULL, size, protection, MAP_PRIVATE | flags, descriptor, 0);
    if (address == MAP_FAILED) {
        err(2, "mmap");
    }
    return address;
}

static char *place_segments(const char *file) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(file + header->e_phoff);
    size_t size = 0;
    for (int i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_LOAD) {
            size = segments[i].p_vaddr + segments[i].p_memsz;
        }
    }
    char *base = map(size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_ANONYMOUS, -1);
    for (int i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_LOAD) {
            memcpy(base + segments[i].p_vaddr, file + segments[i].p_offset, segments[i].p_filesz);
        }
    }
    __builtin___clear_cache(base, base + size);
    return base;
}

static void load(Library *library, const char *path) {
    struct stat status;
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        err(2, "%s", path);
    }
    library->file = map((size_t)status.st_size, PROT_READ, 0, descriptor);
    close(descriptor);
    library->base = place_segments(library->file);

    const Elf64_Ehdr *header = (const Elf64_Ehdr *)library->file;
    library->sections = (const Elf64_Shdr *)(library->file + header->e_shoff);
    library->section_count = header->e_shnum;
    for (int i = 0; i < library->section_count; i++) {
        const Elf64_Shdr *section = &library->sections[i];
        if (section->sh_type == SHT_DYNSYM) {
            library->symbols = (const Elf64_Sym *)(library->base + section->sh_addr);
            library->symbol_count = section->sh_size / sizeof(Elf64_Sym);
            library->names = library->base + library->sections[section->sh_link].sh_addr;
        }
    }
}

static char *find(const char *name) {
    for (const Library *library = libraries; library < libraries + library_count; library++) {
        for (size_t i = 0; i < library->symbol_count; i++) {
            const Elf64_Sym *symbol = &library->symbols[i];
            if (symbol->st_shndx != SHN_UNDEF &&
                strcmp(library->names + symbol->st_name, name) == 0) {
                return library->base + symbol->st_value;
            }
        }
    }
    errx(2, "no library defines %s", name);
}

static char *find_target(const Library *library, const Elf64_Rela *relocation) {
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case R_AARCH64_RELATIVE:
        return library->base;
    case R_AARCH64_ABS64:
    case R_AARCH64_GLOB_DAT:
    case R_AARCH64_JUMP_SLOT:
        return find(library->names + library->symbols[ELF64_R_SYM(relocation->r_info)].st_name);
    default:
        errx(2, "a relocation is of type %d", (int)ELF64_R_TYPE(relocation->r_info));
    }
}

static void relocate(const Library *library) {
    for (int i = 0; i < library->section_count; i++) {
        const Elf64_Shdr *section = &library->sections[i];
        size_t count = section->sh_type == SHT_RELA ? section->sh_size / sizeof(Elf64_Rela) : 0;
        const Elf64_Rela *relocations = (const Elf64_Rela *)(library->base + section->sh_addr);
        for (size_t j = 0; j < count; j++) {
            char **slot = (char **)(library->base + relocations[j].r_offset);
            *slot = find_target(library, &relocations[j]) + relocations[j].r_addend;
        }
    }
}

static void construct(const Library *library) {
    for (int i = 0; i < library->section_count; i++) {
        const Elf64_Shdr *section = &library->sections[i];
        size_t count = section->sh_type == SHT_INIT_ARRAY ? section->sh_size / sizeof(void *) : 0;
        void (**constructors)(void) = (void (**)(void))(library->base + section->sh_addr);
        for (size_t j = 0; j < count; j++) {
            /* Android marks the ends of the array with -1 and 0. */
            if ((intptr_t)constructors[j] > 0) {
                constructors[j]();
            }
        }
    }
}

/* Makes what bionic's constructor expects in the thread's slots. glibc is unusable afterwards. */
static void become_main_thread(int count, char **arguments, char **environment) {
    enum { SLOT_SELF = 0, SLOT_THREAD = 1, SLOT_KERNEL_ARGUMENTS = 3, SLOT_COUNT = 16 };
    static void *slots[SLOT_COUNT];
    static void *abort_message;
    static struct {
        void *next, *previous;
        pid_t thread_id, process_id;
        char rest[16384];
    } thread;
    static struct {
        int count;
        char **arguments, **environment;
        void *auxiliary_vector;
        void **abort_message;
    } kernel_arguments;

    char **environment_end = environment;
    while (*environment_end != NULL) {
        environment_end++;
    }
    kernel_arguments.count = count;
    kernel_arguments.arguments = arguments;
    kernel_arguments.environment = environment;
    kernel_arguments.auxiliary_vector = (void *)(environment_end + 1);
    kernel_arguments.abort_message = &abort_message;
    thread.thread_id = gettid();
    thread.process_id = getpid();
    slots[SLOT_SELF] = (void *)slots;
    slots[SLOT_THREAD] = &thread;
    slots[SLOT_KERNEL_ARGUMENTS] = &kernel_arguments;
    __asm__ volatile("msr tpidr_el0, %0" : : "r"(slots) : "memory");
}

int main(int count, char **arguments, char **environment) {
    int next = 1;
    for (; next < count && strcmp(arguments[next], "--") != 0; next++) {
        if (library_count == MOST_LIBRARIES) {
            errx(2, "there are too many libraries");
        }
        load(&libraries[library_count++], arguments[next]);
    }
    for (int i = 0; i < library_count; i++) {
        relocate(&libraries[i]);
    }
    int (*their_main)(int, char **) = (int (*)(int, char **))find("main");
    void (*their_exit)(int) = (void (*)(int))find("exit");

    become_main_thread(count, arguments, environment);
    for (int i = 0; i < library_count; i++) {
        construct(&libraries[i]);
    }
    their_exit(their_main(count - next, arguments + next));
    return 2;
}
