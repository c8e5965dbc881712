#include "learner/student/example_store.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* The file is a binary file of nothing but examples. */
static const BinaryFileKind EXAMPLES = {
    "store of examples", {'\x89', 'E', 'G', 'E', 'X', 'A', '\r', '\n'}, 1};

_Static_assert(sizeof(Example) == 2656, "a new layout needs a new format");

/* So many are drawn, and the one that is worth least goes. */
enum { EVICTION_DRAWS = 12 };

static const int ROOM[CLASSES] = {[OBJECT] = OBJECT_ROOM, [BACKGROUND] = BACKGROUND_ROOM};

void example_store_clear(ExampleStore *store)
{
    free(store->items);
    store->items = NULL;
    store->count = 0;
}

static bool in_group(const Example *example, const char *label, int light, int kind)
{
    return example->kind == kind && example->light == light && strcmp(example->label, label) == 0;
}

typedef struct {
    int group;        /* how many have its label and light */
    float redundancy; /* within the group */
} Surplus;

static Surplus surplus_of(const ExampleStore *store, const Example *example)
{
    int group = 0, track = 0;
    for (const Example *other = store->items; other < store->items + store->count; other++) {
        if (in_group(other, example->label, example->light, example->kind)) {
            group++;
            track += other->track == example->track;
        }
    }
    return (Surplus){group, example->kind == OBJECT ? (float)track : -example->hardness};
}

static Example *evict(ExampleStore *store, int kind, Random *random)
{
    Example *choice = NULL;
    Surplus most = {0};
    for (int draws = 0; draws < EVICTION_DRAWS;) {
        Example *example = &store->items[random_below(random, store->count)];
        if (example->kind != kind)
            continue;
        draws++;
        Surplus surplus = surplus_of(store, example);
        if (surplus.group > most.group ||
            (surplus.group == most.group && surplus.redundancy > most.redundancy)) {
            most = surplus;
            choice = example;
        }
    }
    return choice;
}

static bool has_room(const ExampleStore *store, int kind)
{
    int count = 0;
    for (int i = 0; i < store->count; i++)
        count += store->items[i].kind == kind;
    return count < ROOM[kind];
}

/* Pages are touched only as it fills. */
static bool reserve(ExampleStore *store)
{
    if (!store->items)
        store->items = malloc(STORE_CAPACITY * sizeof(Example));
    return store->items != NULL;
}

bool example_store_add(ExampleStore *store, const Example *example, Random *random)
{
    if (!reserve(store))
        return false;
    Example *slot = has_room(store, example->kind) ? &store->items[store->count++]
                                                   : evict(store, example->kind, random);
    *slot = *example;
    slot->serial = ++store->newest;
    return true;
}

void example_store_forget(ExampleStore *store, int light, int64_t newest)
{
    for (int i = store->count - 1; i >= 0; i--) {
        if (store->items[i].light == light && store->items[i].serial > newest)
            store->items[i] = store->items[--store->count];
    }
}

static int compare_examples(const void *one, const void *other)
{
    const Example *a = *(Example *const *)one, *b = *(Example *const *)other;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

void example_store_select(ExampleStore *store, const char *label, int light, Class kind,
                          ExampleList *list)
{
    list->count = 0;
    for (int i = 0; i < store->count; i++) {
        if (in_group(&store->items[i], label, light, (int)kind))
            list->items[list->count++] = &store->items[i];
    }
    qsort((void *)list->items, (size_t)list->count, sizeof(Example *), compare_examples);
}

bool example_store_save(const ExampleStore *store, const char *path, Error *error)
{
    Bytes all = {store->items, (size_t)store->count * sizeof(Example)};
    return binary_file_save(binary_file_pack(&EXAMPLES, &all, 1), path, error);
}

static bool example_is_valid(const Example *example)
{
    const float most = FRAME_MAX_SIDE;
    return memchr(example->label, 0, sizeof example->label) && example->kind < CLASSES &&
           example->serial > 0 && example->serial < INT64_MAX / 2 && example->cell >= 1 / most &&
           example->cell <= 1 && example->aspect >= 1 / most && example->aspect <= most &&
           isfinite(example->hardness);
}

static bool take_examples(BinaryReader *reader, ExampleStore *store, Error *error)
{
    if (!reserve(store))
        return error_no_memory(error);
    while (binary_file_left(reader) > 0) {
        Example *example = &store->items[store->count];
        if (store->count == STORE_CAPACITY || !binary_file_take(reader, example, sizeof *example) ||
            !example_is_valid(example) || !has_room(store, example->kind))
            return binary_file_damaged(reader, "an example makes no sense", error);
        store->count++;
        store->newest = MAX(store->newest, example->serial);
    }
    return true;
}

bool example_store_load(ExampleStore *store, const char *path, Error *error)
{
    BinaryReader reader;
    bool done =
        binary_file_open(&reader, &EXAMPLES, path, error) && take_examples(&reader, store, error);
    binary_file_close(&reader);
    if (!done)
        example_store_clear(store);
    return done;
}
