#include "cli/input.h"

#include <signal.h>

#include "base/log.h"
#include "base/url.h"
#include "media/image/image.h"
#include "media/video/source.h"

struct Input {
    char **paths;

    int image_count, images_read, images_unreadable;
    Image *image;

    Source *source; /* NULL for images */
    Address address;
    double duration; /* seconds; 0 if unknown */
    SourceFrame video_frame;
    bool holds_video_frame;
};

/* Set by the signal handler; polled here and by the source. */
static atomic_bool interrupted;

static void on_interrupt(int signal_number G_GNUC_UNUSED)
{
    atomic_store(&interrupted, true);
}

/* A second signal takes its usual course, in case the orderly end hangs. */
static void catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART | SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

/* An empty list for NULL. */
static char **list_of(const char *path)
{
    return g_strdupv((char *[]){(char *)path, NULL});
}

static bool open_video(Input *input, InputSettings wanted, Error *error)
{
    if (!address_parse(wanted.location, &input->address, error))
        return false;
    input->paths = list_of(input->address.kind == ADDRESS_FILE ? input->address.name : NULL);
    SourceSettings settings = {
        .location = wanted.location,
        .fingerprint = wanted.fingerprint,
        .orientation = wanted.orientation,
        .fps = wanted.fps,
        .few_threads = wanted.few_threads,
        .cancel = &interrupted,
    };
    input->source = source_open(&settings, error);
    return input->source != NULL;
}

/* A GIF of one frame is a picture like any other. */
static bool is_animation(const char *path)
{
    g_autofree char *name = g_ascii_strdown(path, -1);
    if (!g_str_has_suffix(name, ".gif"))
        return false;
    Error ignored;
    Source *source = source_open(&(SourceSettings){.location = path}, &ignored);
    SourceFrame frame;
    int frames = 0;
    for (; source && frames < 2 && source_next(source, &frame, &ignored) == SOURCE_FRAME; frames++)
        source_frame_release(&frame);
    source_close(source);
    return frames == 2;
}

static bool open_location(Input *input, InputSettings settings, Error *error)
{
    const char *location = settings.location;
    if (g_file_test(location, G_FILE_TEST_IS_DIR))
        input->paths = image_list(location, error);
    else if (!address_is_url(location) && image_is_named(location) && !is_animation(location))
        input->paths = list_of(location);
    else
        return open_video(input, settings, error);
    input->image_count = input->paths ? (int)g_strv_length(input->paths) : 0;
    if (input->paths && (settings.orientation.quarter_turns || settings.orientation.aspect > 0))
        return error_set(error, "%s: --rotate and --aspect are for video, not pictures", location);
    return input->paths != NULL;
}

Input *input_open(InputSettings settings, Error *error)
{
    catch_interrupts();
    Input *input = g_new0(Input, 1);
    if (open_location(input, settings, error))
        return input;
    input_close(input);
    return NULL;
}

bool input_is_video(const Input *input)
{
    return input->source != NULL;
}

const char *const *input_paths(const Input *input)
{
    return (const char *const *)input->paths;
}

static void release_frame(Input *input)
{
    g_clear_pointer(&input->image, image_free);
    if (input->holds_video_frame)
        source_frame_release(&input->video_frame);
    input->holds_video_frame = false;
}

/* One that cannot be read is reported and passed over, and the input then fails at its end. */
static bool next_image(Input *input, InputFrame *next, Error *error)
{
    while (input->images_read < input->image_count) {
        input->image = image_load(input->paths[input->images_read++], error);
        if (input->image)
            break;
        if (input->image_count == 1)
            return false;
        input->images_unreadable++;
        log_line(LOG_WARNING, "%s", error->message);
    }
    if (!input->image)
        return !input->images_unreadable ||
               error_set(error, "%d of the %d pictures could not be read", input->images_unreadable,
                         input->image_count);
    int index = input->images_read - 1;
    const char *path = input->paths[index];
    double share = (double)input->images_read / input->image_count;
    *next = (InputFrame){image_frame(input->image), path, index + 1, index, share};
    return true;
}

static bool next_video_frame(Input *input, InputFrame *next, Error *error)
{
    SourceFrame *frame = &input->video_frame;
    SourceStatus status = source_next(input->source, frame, error);
    input->holds_video_frame = status == SOURCE_FRAME;
    if (status != SOURCE_FRAME)
        return status != SOURCE_FAILED;
    if (frame->seconds == 0)
        input->duration = source_duration(input->source);
    double share = input->duration > 0 ? frame->seconds / input->duration : UNKNOWN_SHARE;
    *next = (InputFrame){&frame->frame, input->address.name, frame->number, frame->seconds, share};
    return true;
}

bool input_next(Input *input, InputFrame *next, Error *error)
{
    release_frame(input);
    *next = (InputFrame){0};
    if (!(input->source ? next_video_frame : next_image)(input, next, error))
        return false;
    bool is_stream = input->source && input->address.kind != ADDRESS_FILE;
    if (!is_stream && atomic_load(&interrupted))
        return error_set(error, "interrupted before the end of the input");
    return true;
}

void input_close(Input *input)
{
    if (!input)
        return;
    release_frame(input);
    source_close(input->source);
    address_clear(&input->address);
    g_strfreev(input->paths);
    g_free(input);
}
