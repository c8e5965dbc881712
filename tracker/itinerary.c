#include "tracker/itinerary.h"

#include <stdlib.h>

#include "detector/numbers.h"

/* In an octave's cells. Stops are ordered within bands this tall. */
enum { BAND = 128 };

typedef struct {
    int octave, band, x;
    int turn;
    Area area;
    Care care;
} Stop;

void itinerary_clear(Itinerary *itinerary)
{
    buffer_release(&itinerary->stops);
}

bool itinerary_add(Itinerary *itinerary, Area area, Care care, int turn)
{
    if (!buffer_reserve(&itinerary->stops, (size_t)(itinerary->count + 1) * sizeof(Stop)))
        return false;
    int octave = level_octave(area.corner.level);
    float scale = level_cell_size(area.corner.level) / (float)(2 << octave);
    int middle = area.corner.y + area.rows / 2;
    int band = (int)(scale * (float)middle) / BAND;
    Stop *stops = itinerary->stops.data;
    stops[itinerary->count++] =
        (Stop){octave, band, (int)(scale * (float)area.corner.x), turn, area, care};
    return true;
}

/* No two are equal, since the areas of a level do not overlap. */
static int compare_stops(const void *one, const void *other)
{
    const Stop *a = one, *b = other;
    int differences[] = {a->octave - b->octave, a->band - b->band, a->x - b->x,
                         a->area.corner.level - b->area.corner.level,
                         a->area.corner.y - b->area.corner.y};
    for (int i = 0; i < COUNT_OF(differences); i++) {
        if (differences[i])
            return differences[i];
    }
    return a->area.corner.x - b->area.corner.x;
}

bool itinerary_follow(Itinerary *itinerary, Scanner *scanner)
{
    Stop *stops = itinerary->stops.data;
    int count = itinerary->count;
    itinerary->count = 0;
    if (count > 0)
        qsort(stops, (size_t)count, sizeof *stops, compare_stops);
    for (int i = 0; i < count; i++) {
        if (!scanner_search(scanner, stops[i].area, stops[i].care, stops[i].turn))
            return false;
    }
    return true;
}
