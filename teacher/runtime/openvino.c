/* runtime.h on OpenVINO's C interface. */
#include "teacher/runtime/runtime.h"

#include <openvino/c/openvino.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { COLOURS = 3, INPUT_RANK = 4, OUTPUT_RANK = 3 };

struct CompiledNetwork {
    ov_compiled_model_t *model;
    ov_infer_request_t *request;
    ov_tensor_t *input, *output;
};

/* Kept for the life of the process, since it holds the devices' plug-ins. */
static ov_core_t *core;

static void create_core(void)
{
    ov_core_create(&core);
}

/* OpenVINO's message is a trace through its own source, whose last line has the cause. */
static bool check(ov_status_e status, const char *what, Error *error)
{
    if (status == OK)
        return true;
    char *trace = (char *)ov_get_last_err_msg(), *rest;
    const char *cause = ov_get_error_info(status);
    for (char *line = trace ? strtok_r(trace, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        cause = line;
    error_set(error, "%s: %s", what, cause);
    ov_free(trace);
    return false;
}

static bool can_be(ov_dimension_t dimension, int64_t value)
{
    return ov_dimension_is_dynamic(dimension) || dimension.min == value;
}

/* Gives the file's own size, or 0 by 0 if it has none. */
static bool inspect_input(const ov_model_t *model, int *width, int *height, Error *error)
{
    ov_output_const_port_t *port = NULL;
    ov_partial_shape_t shape = {0};
    ov_element_type_e type = DYNAMIC;
    bool fits = ov_model_const_input(model, &port) == OK &&
                ov_port_get_element_type(port, &type) == OK && type == F32 &&
                ov_port_get_partial_shape(port, &shape) == OK && shape.rank.min == INPUT_RANK &&
                can_be(shape.dims[1], COLOURS);
    if (fits && !ov_dimension_is_dynamic(shape.dims[2]) &&
        !ov_dimension_is_dynamic(shape.dims[3])) {
        *height = (int)shape.dims[2].min;
        *width = (int)shape.dims[3].min;
    }
    ov_partial_shape_free(&shape);
    ov_output_const_port_free(port);
    return fits || error_set(error, "it must have one input, of 32-bit floats in the shape "
                                    "[1, 3, height, width]");
}

static void free_graph(NetworkGraph *graph)
{
    ov_model_free((ov_model_t *)graph);
}

static NetworkGraph *read_graph(const char *onnx, size_t size, int *width, int *height,
                                Error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_core);
    ov_model_t *model = NULL;
    *width = *height = 0;
    if (check(ov_core_read_model_from_memory_buffer(core, onnx, size, NULL, &model),
              "it is not an ONNX network that can be read", error) &&
        inspect_input(model, width, height, error))
        return (NetworkGraph *)model;
    ov_model_free(model);
    return NULL;
}

static bool reshape(const ov_model_t *model, int width, int height, Error *error)
{
    ov_dimension_t sides[] = {{1, 1}, {COLOURS, COLOURS}, {height, height}, {width, width}};
    ov_partial_shape_t shape = {{INPUT_RANK, INPUT_RANK}, sides};
    return check(ov_model_reshape_single_input(model, shape), "it cannot be resized", error);
}

static bool compile_for(const char *device, const ov_model_t *model, CompiledNetwork *network,
                        Error *error)
{
    const ov_property_t one_thread[] = {
        {ov_property_key_num_streams, "1"},
        {ov_property_key_inference_num_threads, "1"},
        {ov_property_key_hint_enable_cpu_pinning, "NO"},
    };
    size_t count = strcmp(device, "CPU") == 0 ? sizeof one_thread / sizeof *one_thread : 0;
    return check(ov_core_compile_model_props(core, model, device, count, count ? one_thread : NULL,
                                             &network->model),
                 "it cannot be compiled for this device", error) &&
           check(ov_compiled_model_create_infer_request(network->model, &network->request),
                 "it cannot be run", error) &&
           check(ov_infer_request_get_input_tensor(network->request, &network->input),
                 "it cannot be given an input", error);
}

static void free_network(CompiledNetwork *network)
{
    if (!network)
        return;
    ov_tensor_free(network->output);
    ov_tensor_free(network->input);
    ov_infer_request_free(network->request);
    ov_compiled_model_free(network->model);
    free(network);
}

static CompiledNetwork *compile(NetworkGraph *graph, const char *device, int width, int height,
                                Error *error)
{
    const ov_model_t *model = (ov_model_t *)graph;
    CompiledNetwork *network = calloc(1, sizeof *network);
    if (!network) {
        error_no_memory(error);
        return NULL;
    }
    if (reshape(model, width, height, error) && compile_for(device, model, network, error))
        return network;
    free_network(network);
    return NULL;
}

static float *values_of(const ov_tensor_t *tensor)
{
    void *values = NULL;
    ov_tensor_data(tensor, &values);
    return values;
}

static float *input(CompiledNetwork *network)
{
    return values_of(network->input);
}

static bool read_matrix(const ov_tensor_t *tensor, Matrix *matrix)
{
    ov_shape_t shape = {0};
    ov_element_type_e type = DYNAMIC;
    bool fits = ov_tensor_get_element_type(tensor, &type) == OK && type == F32 &&
                ov_tensor_get_shape(tensor, &shape) == OK && shape.rank == OUTPUT_RANK &&
                shape.dims[0] == 1;
    if (fits)
        *matrix = (Matrix){values_of(tensor), (int)shape.dims[1], (int)shape.dims[2]};
    ov_shape_free(&shape);
    return fits;
}

static bool run(CompiledNetwork *network, Matrix *output, Error *error)
{
    ov_tensor_free(network->output);
    network->output = NULL;
    if (!check(ov_infer_request_infer(network->request), "it failed", error))
        return false;
    return (ov_infer_request_get_output_tensor(network->request, &network->output) == OK &&
            read_matrix(network->output, output)) ||
           error_set(error, "it must have one output, of 32-bit floats in three dimensions; "
                            "export it without non-maximum suppression");
}

__attribute__((visibility("default")))
const Runtime EGRET_RUNTIME = {read_graph, free_graph, compile, input, run, free_network};
