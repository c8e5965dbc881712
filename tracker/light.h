/* Tells day from night. It is night while the picture is dark, or has no colour as in infrared. */
#pragma once

#include "detector/frame.h"
#include "learner/knowledge.h"

/* A picture near the line stays in the light that it was in before. */
Light light_of(const Frame *frame, Light before);
