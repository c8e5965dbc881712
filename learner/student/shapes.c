#include "learner/student/shapes.h"

#include <math.h>

/* In the log of the aspect: how far a shape's own objects may be from it, at which their boxes
 * still overlap by two thirds; and how far those that it learns from. */
static const float REACH = 0.4F;
static const float TRAINING_REACH = 0.55F;

/* Of all objects; a rarer shape is left to the teacher. */
static const float MIN_SHARE = 0.04F;

bool shape_suits(float aspect, const Example *object)
{
    return fabsf(logf(object->aspect / aspect)) <= TRAINING_REACH;
}

/* Counts the values within reach of `centre`, and gives their mean. */
static int count_near(const float *values, int count, float centre, float *mean)
{
    int near = 0;
    float sum = 0;
    for (int i = 0; i < count; i++) {
        if (fabsf(values[i] - centre) <= REACH) {
            near++;
            sum += values[i];
        }
    }
    *mean = sum / (float)near;
    return near;
}

/* Greedy: each shape is the mode of the objects that no earlier one has within reach. */
int shapes_fit(const ExampleList *objects, float aspects[MAX_SHAPES])
{
    float values[LIST_CAPACITY];
    int left = objects->count, shapes = 0;
    for (int i = 0; i < left; i++)
        values[i] = logf(objects->items[i]->aspect);

    while (shapes < MAX_SHAPES) {
        int most = 0;
        float mode = 0;
        for (int i = 0; i < left; i++) {
            float mean;
            int near = count_near(values, left, values[i], &mean);
            if (near > most) {
                most = near;
                mode = mean;
            }
        }
        if (most < MIN_SHAPE_EXAMPLES || (float)most < MIN_SHARE * (float)objects->count)
            break;
        aspects[shapes++] = expf(mode);

        int kept = 0;
        for (int i = 0; i < left; i++) {
            if (fabsf(values[i] - mode) > REACH)
                values[kept++] = values[i];
        }
        left = kept;
    }
    return shapes;
}
