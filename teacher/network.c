#include "teacher/network.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/numbers.h"
#include "teacher/class_names.h"
#include "teacher/yolo.h"

/* Each size is compiled apart, and takes some 20 MB. One network of variable size would take less,
 * but spends 2 ms on each change of size, which is more than a small crop costs. */
static const Size SIZES[] = {{128, 128}, {192, 192}, {288, 224}, {416, 320}};

static const float MIN_SCORE = 0.1F; /* that can still continue a track */
static const float NMS_IOU = 0.45F;
static const float CREATURE_IOU = 0.6F; /* a rider overlaps their horse less */

struct Network {
    CompiledNetwork *compiled[COUNT_OF(SIZES)];
    Size sizes[COUNT_OF(SIZES)];
    int size_count;
    YoloFormat format;
    GPtrArray *classes;

    pthread_mutex_t lock; /* guards the compiled networks, and the rest */
    Buffer pixels;
    GArray *candidates; /* of Detection */
};

/* ---- The runtime ---- */

static const Runtime *runtime;
static Error runtime_error;

static void open_runtime(void)
{
    g_autofree char *path = files_shipped("lib/egret/runtime.so", "build/openvino/lib/runtime.so");
    void *library = dlopen(path, RTLD_LAZY);
    runtime = library ? dlsym(library, "EGRET_RUNTIME") : NULL;
    if (!runtime)
        error_set(&runtime_error, "there is no inference runtime (%s)", dlerror());
}

static bool require_runtime(Error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_runtime);
    return runtime || error_set(error, "%s", runtime_error.message);
}

char *network_choose(const char *setting, Error *why)
{
    *why = (Error){""};
    const char *named = setting ? setting : g_getenv("EGRET_TEACHER");
    if ((named && g_ascii_strcasecmp(named, TEACHER_NONE) == 0) || !require_runtime(why))
        return NULL;
    return named && *named
               ? g_strdup(named)
               : files_shipped("share/egret/models/teacher.onnx", "models/teacher.onnx");
}

/* ---- Loading ---- */

/* Runs it once on an empty crop, which also takes the runtime's first, slow steps. */
static bool add_size(Network *network, NetworkGraph *graph, const char *device, Size size,
                     Error *error)
{
    CompiledNetwork *compiled = runtime->compile(graph, device, size.width, size.height, error);
    if (!compiled)
        return false;
    Matrix output;
    YoloFormat format;
    yolo_fill_input(YOLOX, (const uint8_t *)"\0\0", (Size){0}, runtime->input(compiled), size);
    if (!runtime->run(compiled, &output, error) || !yolo_recognise(output, size, &format, error)) {
        runtime->free(compiled);
        return false;
    }
    network->format = format;
    network->compiled[network->size_count] = compiled;
    network->sizes[network->size_count++] = size;
    malloc_trim(0); /* compiling leaves more freed memory behind than it keeps */
    return true;
}

/* A file whose grids were fixed when it was exported runs at its own size alone. */
static bool compile(Network *network, const char *onnx, size_t bytes, const char *device,
                    Error *error)
{
    Size own;
    NetworkGraph *graph = runtime->read(onnx, bytes, &own.width, &own.height, error);
    if (!graph)
        return false;
    for (int i = 0; i < COUNT_OF(SIZES); i++) {
        if (!add_size(network, graph, device, SIZES[i], error))
            break;
    }
    if (network->size_count == 0 && own.width > 0)
        add_size(network, graph, device, own, error);
    runtime->free_graph(graph);
    return network->size_count > 0;
}

static char *read_file(const char *path, size_t *bytes, Error *error)
{
    struct stat file;
    if (stat(path, &file) != 0 ||
        (S_ISREG(file.st_mode) && file.st_size >> 20 < NETWORK_MAX_MEGABYTES))
        return text_load_raw(path, bytes, error);
    error_set(error, "%s: a teacher must be a file of at most %d MB", path, NETWORK_MAX_MEGABYTES);
    return NULL;
}

Network *network_load(const char *path, const char *device, Error *error)
{
    size_t bytes;
    g_autofree char *onnx = require_runtime(error) ? read_file(path, &bytes, error) : NULL;
    if (!onnx)
        return NULL;
    Network *network = g_atomic_rc_box_new0(Network);
    pthread_mutex_init(&network->lock, NULL);
    network->candidates = g_array_new(false, false, sizeof(Detection));
    if (compile(network, onnx, bytes, device, error))
        network->classes = class_names_read(path, onnx, bytes, network->format.class_count, error);
    g_clear_pointer(&onnx, g_free);
    malloc_trim(0);
    if (network->classes) {
        g_ptr_array_add(network->classes, NULL);
        return network;
    }
    error_prefix(error, "%s cannot be a teacher", path);
    network_release(network);
    return NULL;
}

Network *network_keep(Network *network)
{
    return network ? g_atomic_rc_box_acquire(network) : NULL;
}

static void clear_network(void *data)
{
    Network *network = data;
    for (int i = 0; i < network->size_count; i++)
        runtime->free(network->compiled[i]);
    g_clear_pointer(&network->classes, g_ptr_array_unref);
    g_array_unref(network->candidates);
    buffer_release(&network->pixels);
    pthread_mutex_destroy(&network->lock);
}

void network_release(Network *network)
{
    if (network)
        g_atomic_rc_box_release_full(network, clear_network);
}

const Size *network_sizes(const Network *network, int *count)
{
    *count = network->size_count;
    return network->sizes;
}

const char *const *network_classes(const Network *network)
{
    return (const char *const *)network->classes->pdata;
}

/* ---- Detecting ---- */

static void collect_candidates(Network *network, const Query *query, Matrix output)
{
    YoloLayout layout = network->format.layout;
    Size input = network->sizes[query->size];
    int cells = yolo_cell_count(input);
    g_array_set_size(network->candidates, 0);
    for (int class = 0; class < network->format.class_count; class ++) {
        const char *label = network->classes->pdata[class];
        if (!labels_include(&query->labels, label) && !class_is_creature(label))
            continue;
        for (int cell = 0; cell < cells; cell++) {
            float score = yolo_score(layout, output, cell, class);
            if (!(score >= MIN_SCORE))
                continue;
            Box box = crop_box_in_frame(&query->crop, yolo_box(layout, output, input, cell));
            Detection candidate = {box, fminf(score, 1), NO_TRACK, label};
            if (box.w >= 1 && box.h >= 1)
                g_array_append_val(network->candidates, candidate);
        }
    }
}

static int most_confident_first(const void *one, const void *other)
{
    const Detection *a = one, *b = other;
    return (a->confidence < b->confidence) - (a->confidence > b->confidence);
}

static bool is_suppressed(const Detection *candidate, const Answer *answer)
{
    for (const Detection *kept = answer->detections; kept < answer->detections + answer->count;
         kept++) {
        float iou = box_iou(kept->box, candidate->box);
        if (kept->label == candidate->label
                ? iou > NMS_IOU
                : iou > CREATURE_IOU && class_is_creature(kept->label) &&
                      class_is_creature(candidate->label))
            return true;
    }
    return false;
}

static void suppress(GArray *candidates, Answer *answer)
{
    g_array_sort(candidates, most_confident_first);
    for (guint i = 0; i < candidates->len && answer->count < ANSWER_MAX_DETECTIONS; i++) {
        const Detection *candidate = &g_array_index(candidates, Detection, i);
        if (!is_suppressed(candidate, answer))
            answer->detections[answer->count++] = *candidate;
    }
}

static bool detect(Network *network, const Query *query, Answer *answer, Error *error)
{
    CompiledNetwork *compiled = network->compiled[query->size];
    const uint8_t *bgr = crop_to_bgr(&query->crop, &network->pixels);
    if (!bgr)
        return error_no_memory(error);
    yolo_fill_input(network->format.layout, bgr, query->crop.size, runtime->input(compiled),
                    network->sizes[query->size]);
    Matrix output;
    if (!runtime->run(compiled, &output, error))
        return error_prefix(error, "the teacher");
    collect_candidates(network, query, output);
    suppress(network->candidates, answer);
    return true;
}

bool network_detect(Network *network, const Query *query, Answer *answer, Error *error)
{
    answer->region = query->crop.region;
    answer->zoom_x = (float)query->crop.size.width / answer->region.w;
    answer->zoom_y = (float)query->crop.size.height / answer->region.h;
    answer->count = 0;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += NETWORK_HUNG_SECONDS;
    if (pthread_mutex_timedlock(&network->lock, &deadline) != 0)
        return error_set(error, "an earlier query has not returned");
    bool detected = detect(network, query, answer, error);
    pthread_mutex_unlock(&network->lock);
    return detected;
}
