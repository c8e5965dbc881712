/* One camera's examples, of every label and light, in bounded memory. Age alone removes none, and
 * background never displaces an object. When a kind is full, the label and light that have the most
 * give one up: an object of the track that has the most, or the background that is easiest to tell.
 * Serves one thread at a time. */
#pragma once

#include "base/error.h"
#include "base/random.h"
#include "learner/student/example.h"

/* A list has room for some from elsewhere. */
enum {
    OBJECT_ROOM = 560,
    BACKGROUND_ROOM = 840,
    STORE_CAPACITY = OBJECT_ROOM + BACKGROUND_ROOM,
    LIST_CAPACITY = STORE_CAPACITY + 256
};

/* Starts zeroed. */
typedef struct {
    Example *items; /* in no order */
    int count;
    int64_t newest; /* the last serial number given out */
} ExampleStore;

void example_store_clear(ExampleStore *store);

/* Copies it, and gives it the next serial number. False when out of memory. */
bool example_store_add(ExampleStore *store, const Example *example, Random *random);

/* Removes the examples of one light whose serial numbers are above `newest`. */
void example_store_forget(ExampleStore *store, int light, int64_t newest);

/* Pointers to some examples, valid until the store changes. */
typedef struct {
    Example *items[LIST_CAPACITY];
    int count;
} ExampleList;

/* In order of track, and then of serial number. */
void example_store_select(ExampleStore *store, const char *label, int light, Class kind,
                          ExampleList *list);

bool example_store_save(const ExampleStore *store, const char *path, Error *error);

/* Fills an empty store. */
bool example_store_load(ExampleStore *store, const char *path, Error *error);
