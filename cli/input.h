/* The frames of a command's INPUT: a video file, a stream, an image, or a folder of images. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/frame.h"
#include "base/orientation.h"
#include "cli/progress_bar.h"

typedef struct Input Input;

typedef struct {
    const Frame *frame; /* NULL after the last */
    const char *name;   /* the image's path, or the video's address without its secrets */
    int64_t number;     /* from 1; frames that were thinned away are counted */
    double seconds;     /* stream time; images are a second apart */
    double share;       /* of the input that has been read, from 0 to 1, or UNKNOWN_SHARE */
} InputFrame;

typedef struct {
    const char *location;
    double fps;              /* thins video; 0 keeps every frame */
    bool few_threads;        /* decode as the daemon does, rather than as fast as can be */
    Orientation orientation; /* of video */
    const char *fingerprint; /* of the one certificate to trust; may be NULL */
} InputSettings;

/* From here on SIGINT and SIGTERM end a stream, and fail anything that has an end of its own, so
 * only one input may be open at a time. */
Input *input_open(InputSettings settings, Error *error);

/* Otherwise it is images. */
bool input_is_video(const Input *input);

/* The files that it reads, ended by NULL. */
const char *const *input_paths(const Input *input);

/* What it gives is valid until the next call. */
bool input_next(Input *input, InputFrame *next, Error *error);

/* Accepts NULL. */
void input_close(Input *input);
