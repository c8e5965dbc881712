/* Fits window shapes to the objects that a camera has seen, by clustering their aspect ratios. */
#pragma once

#include "learner/student/example_store.h"

enum { MAX_SHAPES = 3 };

/* The fewest examples that are worth a cascade. */
enum { MIN_SHAPE_EXAMPLES = 12 };

/* Writes the aspect of each, the commonest first, and returns their number. */
int shapes_fit(const ExampleList *objects, float aspects[MAX_SHAPES]);

/* Whether a cascade of this shape learns from the object. Some suit two shapes. */
bool shape_suits(float aspect, const Example *object);
