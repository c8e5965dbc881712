#include "proto/plot.h"

#include <math.h>

/* The picture and the edges of the chart within it, in pixels. */
enum { WIDTH = 640, HEIGHT = 480, LEFT = 70, RIGHT = 610, TOP = 50, BOTTOM = 420 };

/* A logarithmic axis from its first tick to its last. */
typedef struct {
    double ticks[8];
    int tick_count;
    double start, end; /* pixels */
} Axis;

static const Axis FALSE_AXIS = {{0.001, 0.01, 0.1, 1, 10}, 5, LEFT, RIGHT};
static const Axis MISS_AXIS = {{0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1}, 7, BOTTOM, TOP};

/* A value beyond the axis is drawn at its end. */
static double position(const Axis *axis, double value)
{
    double low = axis->ticks[0];
    double high = axis->ticks[axis->tick_count - 1];
    double share = log(fmin(fmax(value, low), high) / low) / log(high / low);
    return axis->start + share * (axis->end - axis->start);
}

static void write_grid(FILE *file)
{
    for (int i = 0; i < FALSE_AXIS.tick_count; i++) {
        double x = position(&FALSE_AXIS, FALSE_AXIS.ticks[i]);
        fprintf(file, "<path d='M%.1f %dV%d' stroke='#ddd'/><text x='%.1f' y='%d' dy='1.4em'>", x,
                TOP, BOTTOM, x, BOTTOM);
        fprintf(file, "%g</text>\n", FALSE_AXIS.ticks[i]);
    }
    for (int i = 0; i < MISS_AXIS.tick_count; i++) {
        double y = position(&MISS_AXIS, MISS_AXIS.ticks[i]);
        fprintf(file, "<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, y, RIGHT);
        fprintf(file, "<text x='%d' y='%.1f' dx='-.4em' dy='.35em' text-anchor='end'>%g%%</text>\n",
                LEFT, y, 100 * MISS_AXIS.ticks[i]);
    }
}

static void write_titles(FILE *file, const Score *score)
{
    int middle = (LEFT + RIGHT) / 2;
    fprintf(file, "<text x='%d' y='%d' dy='-1.2em' font-weight='bold'>", middle, TOP);
    fprintf(file, "Log-average miss rate %.2f%%</text>\n", 100 * score->log_average_miss_rate);
    fprintf(file, "<text x='%d' y='%d' dy='-1em'>False positives per image</text>\n", middle,
            HEIGHT);
    fprintf(file, "<text transform='rotate(-90)' x='%d' dy='1.4em'>Miss rate</text>\n",
            -(TOP + BOTTOM) / 2);
}

/* A staircase: false positives lead to the right, and each hit down. */
static void write_curve(FILE *file, const Score *score)
{
    fprintf(file, "<path fill='none' stroke='#1565c0' stroke-width='2' d='M%d %d", LEFT, TOP);
    for (int i = 0; i < score->hits; i++) {
        const OperatingPoint *point = &score->curve[i];
        if (i + 1 < score->hits && point[1].false_per_frame == point->false_per_frame)
            continue;
        fprintf(file, "H%.1fV%.1f", position(&FALSE_AXIS, point->false_per_frame),
                position(&MISS_AXIS, point->miss_rate));
    }
    fprintf(file, "H%d'/>\n", RIGHT);
}

void plot_write(FILE *file, const Score *score)
{
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='14' text-anchor='middle'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            WIDTH, HEIGHT, WIDTH, HEIGHT);
    write_grid(file);
    write_titles(file, score);
    write_curve(file, score);
    fputs("</svg>\n", file);
}
