#include "corpus/fossilize.h"

#include "corpus/limits.h"
#include "util/interner.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

constexpr int TAG_DIGITS = 24;
constexpr int HASH_DIGITS = 16;
constexpr int RECORD_HEADER = TAG_DIGITS + HASH_DIGITS + 16;
constexpr int FILE_HEADER = 16;
constexpr int OLDEST_VERSION = 5;
constexpr int VERSION = 6;
constexpr int RAW = 1;
constexpr int DEFLATED = 2;
constexpr int PIECE_MODULES = 16;
constexpr int PIECE_BYTES = 1 << 20;

static const char MAGIC[FILE_HEADER - 1] = "\x81"
                                           "FOSSILIZEDB";
static const char MODULE_TAG[] = "000000000000000000000004";

static bool read_header(const char *header, struct fossil_record *record)
{
    for (size_t i = 0; i < TAG_DIGITS + HASH_DIGITS; i++)
        if (!isxdigit((unsigned char)header[i]))
            return false;
    uint32_t words[4];
    memcpy(words, header + TAG_DIGITS + HASH_DIGITS, sizeof words);
    *record = (struct fossil_record){.is_module = memcmp(header, MODULE_TAG, TAG_DIGITS) == 0,
                                     .stored_size = le32toh(words[0]),
                                     .flags = le32toh(words[1]),
                                     .checksum = le32toh(words[2]),
                                     .inflated_size = le32toh(words[3])};
    memcpy(record->hash, header + TAG_DIGITS, HASH_DIGITS);
    return true;
}

bool fossilize_next(struct bytes *records, struct fossil_record *record)
{
    if (records->size < RECORD_HEADER || !read_header(records->data, record) ||
        record->stored_size > records->size - RECORD_HEADER)
        return false;
    record->payload = records->data + RECORD_HEADER;
    *records = (struct bytes){record->payload + record->stored_size,
                              records->size - RECORD_HEADER - record->stored_size};
    return true;
}

/* Returns the archive's problem, or nullptr. A module that an archive repeats is taken once. */
static const char *split_records(struct arena *arena, int file, struct input piece,
                                 input_array *pieces)
{
    char header[RECORD_HEADER];
    if (pread(file, header, FILE_HEADER, 0) != FILE_HEADER ||
        memcmp(header, MAGIC, sizeof MAGIC) != 0)
        return "not a Fossilize archive";
    if (header[sizeof MAGIC] < OLDEST_VERSION || header[sizeof MAGIC] > VERSION)
        return arena_printf(arena, "a Fossilize archive of version %d; only %d and %d are read",
                            header[sizeof MAGIC], OLDEST_VERSION, VERSION);
    struct interner seen = {.arena = arena};
    uint64_t size = (uint64_t)lseek(file, 0, SEEK_END), at = FILE_HEADER;
    uint32_t room = 0; /* for more modules in the last piece */
    while (pread(file, header, RECORD_HEADER, (off_t)at) == RECORD_HEADER) {
        struct fossil_record record;
        if (!read_header(header, &record))
            return arena_printf(arena, "damaged from byte %llu on", (unsigned long long)at);
        uint64_t end = at + RECORD_HEADER + record.stored_size;
        if (end > size)
            break;
        uint32_t known = seen.keys.count;
        if (record.is_module && intern(&seen, record.hash, HASH_DIGITS) < known) {
            room = 0;
        } else if (record.is_module) {
            if (!room || end - array_last(pieces).offset > PIECE_BYTES) {
                piece.offset = at;
                array_push(arena, pieces, piece);
                room = PIECE_MODULES;
            }
            array_last(pieces).size = end - array_last(pieces).offset;
            room--;
        }
        at = end;
    }
    return seen.keys.count ? nullptr : "holds no shader module";
}

void fossilize_split(struct arena *arena, struct input archive, input_array *pieces)
{
    int file = open(archive.name, O_RDONLY | O_CLOEXEC);
    archive.problem = file < 0 ? arena_string(arena, strerror(errno))
                               : split_records(arena, file, archive, pieces);
    if (file >= 0)
        close(file);
    if (archive.problem)
        array_push(arena, pieces, archive);
}

bool fossilize_read(struct arena *arena, const struct input *piece, struct bytes *records,
                    struct error *error)
{
    if (piece->size > MAX_MODULE_BYTES)
        return fail_at(error, piece->name, 0, "a record of over %d MiB", MAX_MODULE_BYTES >> 20);
    int file = open(piece->name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail_at(error, piece->name, 0, "%s", strerror(errno));
    char *data = arena_alloc(arena, piece->size);
    ssize_t got = pread(file, data, piece->size, (off_t)piece->offset);
    close(file);
    *records = (struct bytes){data, piece->size};
    return got == (ssize_t)piece->size ||
           fail_at(error, piece->name, 0, "changed while being read");
}

static bool payload_of(struct arena *arena, const struct fossil_record *record,
                       struct bytes *payload, struct error *error)
{
    const Bytef *stored = (const Bytef *)record->payload;
    *payload = (struct bytes){record->payload, record->stored_size};
    if (record->checksum && crc32(0, stored, record->stored_size) != record->checksum)
        return fail(error, "the checksum is wrong");
    if (record->flags == RAW)
        return true;
    if (record->flags != DEFLATED)
        return fail(error, "unknown compression %u", record->flags);
    if (record->inflated_size > MAX_MODULE_BYTES)
        return fail(error, "over %d MiB when inflated", MAX_MODULE_BYTES >> 20);
    uLongf size = record->inflated_size;
    char *data = arena_alloc(arena, size);
    if (uncompress((Bytef *)data, &size, stored, record->stored_size) != Z_OK)
        return fail(error, "the compressed data is damaged");
    *payload = (struct bytes){data, size};
    return true;
}

/* The member as a size, or SIZE_MAX. */
static size_t size_in(const cJSON *object, const char *name)
{
    double number = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, name));
    return number >= 0 && number <= MAX_MODULE_BYTES ? (size_t)number : SIZE_MAX;
}

static bool decode_words(const unsigned char *at, const unsigned char *end, uint32_t *words,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        words[i] = 0;
        unsigned shift = 0;
        do {
            if (at == end || shift >= 32)
                return false;
            words[i] |= (uint32_t)(*at & 0x7f) << shift;
            shift += 7;
        } while (*at++ & 0x80);
    }
    return at == end;
}

bool fossilize_module(struct arena *arena, const struct fossil_record *record, struct bytes *module,
                      struct error *error)
{
    struct bytes payload;
    if (!payload_of(arena, record, &payload, error))
        return false;
    size_t length = strnlen(payload.data, payload.size);
    cJSON *json = cJSON_ParseWithLength(payload.data, length);
    const cJSON *modules = cJSON_GetObjectItemCaseSensitive(json, "shaderModules");
    const cJSON *about = modules ? modules->child : json;
    size_t offset = size_in(about, "varintOffset"), size = size_in(about, "varintSize");
    size_t code_size = size_in(about, "codeSize");
    cJSON_Delete(json);
    if (offset == SIZE_MAX || size == SIZE_MAX || code_size == SIZE_MAX)
        return fail(error, "the JSON lacks a valid varintOffset, varintSize or codeSize");
    size_t count = code_size / sizeof(uint32_t);
    if (length + 1 + offset + size > payload.size || count > size)
        return fail(error, "the code is cut off");
    const unsigned char *code = (const unsigned char *)payload.data + length + 1 + offset;
    uint32_t *words = arena_raw(arena, uint32_t, count);
    *module = (struct bytes){(const char *)words, count * sizeof *words};
    return decode_words(code, code + size, words, count) ||
           fail(error, "the code does not match its size");
}
