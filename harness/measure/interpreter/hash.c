#include "harness/measure/interpreter/hash.h"

static struct hash_entry *entry_for(const struct hash_table *table, uint64_t key)
{
    size_t at = key & (table->capacity - 1);
    while (table->entries[at].taken && table->entries[at].key != key)
        at = (at + 1) & (table->capacity - 1);
    return &table->entries[at];
}

uint32_t *hash_table_find(const struct hash_table *table, uint64_t key)
{
    if (!table->count)
        return nullptr;
    struct hash_entry *entry = entry_for(table, key);
    return entry->taken ? &entry->word : nullptr;
}

uint32_t *hash_table_add(struct arena *arena, struct hash_table *table, uint64_t key, uint32_t word)
{
    if (2 * table->count >= table->capacity) {
        struct hash_table old = *table;
        table->capacity = MAX(64, 4 * old.capacity);
        table->entries = arena_new(arena, struct hash_entry, table->capacity);
        for (size_t at = 0; at < old.capacity; at++)
            if (old.entries[at].taken)
                *entry_for(table, old.entries[at].key) = old.entries[at];
    }
    struct hash_entry *entry = entry_for(table, key);
    *entry = (struct hash_entry){key, word, true};
    table->count++;
    return &entry->word;
}
