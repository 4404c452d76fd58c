#include "corpus/extract.h"

#include "corpus/limits.h"
#include "util/interner.h"

#include <ctype.h>
#include <elf.h>
#include <spirv/unified1/spirv.h>
#include <string.h>
#include <xxhash.h>
#define ZLIB_CONST
#include <zlib.h>

constexpr int WORD = 4;
constexpr int HEADER_BYTES = 5 * WORD;
constexpr int LONGEST_NAME = 200;

struct search {
    struct arena *arena;
    const char *fallback;
    struct interner offsets; /* in the file, of the symbols */
    string_array symbols;
    struct interner seen, names;
    id_array uses; /* of each name */
    found_modules found;
};

static bool read_at(struct bytes file, uint64_t offset, void *into, size_t size)
{
    if (offset > file.size || size > file.size - offset)
        return false;
    memcpy(into, file.data + offset, size);
    return true;
}

static bool read_section(struct bytes file, const Elf64_Ehdr *elf, size_t index,
                         Elf64_Shdr *section)
{
    return index < elf->e_shnum &&
           read_at(file, elf->e_shoff + index * sizeof *section, section, sizeof *section);
}

static void note_symbols(struct search *search, struct bytes file, const Elf64_Ehdr *elf,
                         const Elf64_Shdr *table)
{
    Elf64_Shdr strings, home;
    Elf64_Sym symbol;
    if (!read_section(file, elf, table->sh_link, &strings))
        return;
    for (uint64_t at = 0;
         at < table->sh_size && read_at(file, table->sh_offset + at, &symbol, sizeof symbol);
         at += sizeof symbol) {
        uint64_t name = strings.sh_offset + symbol.st_name;
        if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || name >= file.size ||
            !read_section(file, elf, symbol.st_shndx, &home))
            continue;
        uint64_t offset = symbol.st_value - home.sh_addr + home.sh_offset;
        if (intern(&search->offsets, &offset, sizeof offset) < search->symbols.count)
            continue;
        size_t length = strnlen(file.data + name, MIN(file.size - name, (size_t)LONGEST_NAME));
        char *text = arena_substring(search->arena, file.data + name, length);
        if (text_ends_with(text, "_data"))
            text[length - strlen("_data")] = '\0';
        array_push(search->arena, &search->symbols, text);
    }
}

static void read_symbols(struct search *search, struct bytes file)
{
    Elf64_Ehdr elf;
    Elf64_Shdr section;
    if (!read_at(file, 0, &elf, sizeof elf) || memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 ||
        elf.e_ident[EI_CLASS] != ELFCLASS64)
        return;
    for (size_t index = 0; read_section(file, &elf, index, &section); index++)
        if (section.sh_type == SHT_DYNSYM || section.sh_type == SHT_SYMTAB)
            note_symbols(search, file, &elf, &section);
}

/* The size of the module at the start of `rest`, up to its last OpFunctionEnd, or 0. */
static size_t walk_module(struct bytes rest, struct bytes *first_string)
{
    size_t end = 0, at = HEADER_BYTES;
    bool between_functions = false;
    for (uint32_t word = 0; read_at(rest, at, &word, WORD) && word != SpvMagicNumber;) {
        size_t size = (size_t)(word >> SpvWordCountShift) * WORD;
        uint32_t opcode = word & SpvOpCodeMask;
        bool is_note = opcode == SpvOpLine || opcode == SpvOpNoLine || opcode == SpvOpExtInst;
        if (!size || size > rest.size - at || (at == HEADER_BYTES && opcode != SpvOpCapability) ||
            (between_functions && opcode != SpvOpFunction && !is_note))
            break;
        if (opcode == SpvOpString && !first_string->data && size / WORD > 2)
            *first_string = (struct bytes){rest.data + at + WORD + WORD, size - WORD - WORD};
        at += size;
        between_functions = opcode == SpvOpFunctionEnd || (between_functions && is_note);
        if (opcode == SpvOpFunctionEnd)
            end = at;
    }
    return end;
}

static const char *safe_name(struct arena *arena, const char *path)
{
    const char *last = basename(path);
    char *name = arena_substring(arena, last, strnlen(last, LONGEST_NAME));
    if (text_ends_with(name, ".glsl"))
        name[strlen(name) - strlen(".glsl")] = '\0';
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == name || !strchr("-.", *at)))
            *at = '_';
    return *name ? name : "module";
}

static void add_module(struct search *search, const char *source, struct bytes module)
{
    struct arena *arena = search->arena;
    const char *base = safe_name(arena, source), *name = base;
    struct buffer both = {.arena = arena};
    buffer_append(&both, base, strlen(base) + 1);
    uint64_t sums[] = {module.size, XXH3_64bits(module.data, module.size)};
    buffer_append(&both, sums, sizeof sums);
    if (intern(&search->seen, both.data, both.size) < search->found.count)
        return;
    uint32_t first = intern(&search->names, base, strlen(base));
    while (intern(&search->names, name, strlen(name)) < search->uses.count)
        name = arena_printf(arena, "%s-%u", base, ++search->uses.items[first]);
    array_push(arena, &search->uses, 1);
    array_push(arena, &search->found, (struct found_module){name, module});
}

static struct bytes from_next(struct bytes rest, size_t skipped, const void *mark, size_t size)
{
    const char *next = memmem(rest.data + skipped, rest.size - skipped, mark, size);
    return (struct bytes){next, next ? rest.size - (size_t)(next - rest.data) : 0};
}

static void scan(struct search *search, struct bytes file, bool inflated)
{
    size_t size = 0;
    for (struct bytes rest = from_next(file, 0, &SpvMagicNumber, WORD); rest.data;
         rest = from_next(rest, MAX(size, (size_t)WORD), &SpvMagicNumber, WORD)) {
        struct bytes string = {};
        size = walk_module(rest, &string);
        if (!size)
            continue;
        uint64_t offset = (uint64_t)(rest.data - file.data);
        uint32_t symbol = inflated ? NONE : interner_find(&search->offsets, &offset, sizeof offset);
        const char *name = search->fallback;
        if (symbol < search->symbols.count)
            name = search->symbols.items[symbol];
        else if (string.data)
            name = arena_substring(search->arena, string.data, string.size);
        const char *data = inflated ? arena_copy(search->arena, rest.data, size) : rest.data;
        add_module(search, name, (struct bytes){data, size});
    }
}

/* Returns how much of `rest` a whole gzip stream took, or 1. */
static size_t scan_gzip(struct search *search, struct bytes rest, char *room)
{
    z_stream stream = {.next_in = (const Bytef *)rest.data,
                       .avail_in = (uInt)rest.size,
                       .next_out = (Bytef *)room,
                       .avail_out = MAX_MODULE_BYTES};
    if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK)
        return 1;
    bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END;
    if (whole)
        scan(search, (struct bytes){room, stream.total_out}, true);
    inflateEnd(&stream);
    return whole ? stream.total_in : 1;
}

found_modules modules_inside(struct arena *arena, struct bytes file, const char *fallback)
{
    static const unsigned char GZIP[] = {0x1f, 0x8b, Z_DEFLATED};
    struct search search = {.arena = arena,
                            .fallback = fallback,
                            .offsets.arena = arena,
                            .seen.arena = arena,
                            .names.arena = arena};
    read_symbols(&search, file);
    scan(&search, file, false);
    struct arena scratch = {};
    char *room = arena_alloc(&scratch, MAX_MODULE_BYTES);
    for (struct bytes rest = from_next(file, 0, GZIP, sizeof GZIP); rest.data;)
        rest = from_next(rest, scan_gzip(&search, rest, room), GZIP, sizeof GZIP);
    arena_free(&scratch);
    return search.found;
}
