/* Runs the daemon's line counter over the tracks of a MOT file, for scripts/bench-counting.
 *
 *   count-crossings FILE WIDTH HEIGHT FPS X,Y,X,Y...
 *
 * Prints a row for each crossing: the line as it was given, and then "in" or "out". */
#include "daemon/events/line_counter.h"
#include "dataset/mot.h"

enum { FIRST_LINE = 5 };

static void print_crossing(void *data G_GNUC_UNUSED, const char *line,
                           const char *label G_GNUC_UNUSED, bool inward)
{
    printf("%s %s\n", line, inward ? "in" : "out");
}

static bool read_lines(char **texts, GArray *lines, Error *error)
{
    for (; *texts; texts++) {
        Zone line = {g_intern_string(*texts), .kind = ZONE_LINE};
        if (!polygon_parse(*texts, &line.outline, error) || !zone_check_outline(&line, error))
            return false;
        g_array_append_val(lines, line);
    }
    return true;
}

/* The rows are in the order of their frames. */
static void count(MotRows rows, const GArray *lines, int width, int height, double fps)
{
    LineCounter *counter = line_counter_new(print_crossing, NULL);
    Detection *detections = g_new(Detection, rows.count);
    int held = 0;
    for (int i = 0; i < rows.count; i++) {
        const MotRow *row = &rows.items[i];
        detections[held++] = (Detection){row->box, .track = row->track, .label = "person"};
        if (i + 1 < rows.count && row[1].frame == row->frame)
            continue;
        line_counter_step(counter, lines,
                          &(CountedFrame){row->frame / fps, width, height, detections, held});
        held = 0;
    }
    line_counter_end_all(counter);
    line_counter_free(counter);
    g_free(detections);
}

int main(int argc, char **argv)
{
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Zone));
    Error error = {"usage: count-crossings FILE WIDTH HEIGHT FPS X,Y,X,Y..."};
    MotRows rows;
    if (argc <= FIRST_LINE || !read_lines(argv + FIRST_LINE, lines, &error) ||
        !mot_read(argv[1], &rows, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    count(rows, lines, (int)g_ascii_strtod(argv[2], NULL), (int)g_ascii_strtod(argv[3], NULL),
          g_ascii_strtod(argv[4], NULL));
    g_free(rows.items);
    return 0;
}
