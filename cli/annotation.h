/* --annotate: the input's frames with outlines drawn on them. The path says what to write:
 *
 *   a folder, or a name with no ending   a JPEG for each frame, named by its number
 *   .jpg, .png                           one picture, for an input that is one
 *   anything else                        a video, as film.h writes them */
#pragma once

#include "cli/input.h"
#include "daemon/camera/sketch.h"

typedef struct Annotation Annotation;

/* Checks the path, which is borrowed, and writes nothing until the first frame. */
Annotation *annotation_open(const char *path, const Input *input, Error *error);

bool annotation_add(Annotation *annotation, const InputFrame *frame, const Outline *outlines,
                    int count, Error *error);

/* As output_close: what was added stays playable even if the work has failed. Accepts NULL. */
bool annotation_close(Annotation *annotation, bool succeeded, Error *error);
