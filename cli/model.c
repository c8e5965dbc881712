/* egret model: what is in a model file. */
#include <stdio.h>

#include "cli/command.h"
#include "detector/model.h"
#include "detector/scanner.h"

static void describe(const Model *model)
{
    const Cascade *cascade = model->cascade;
    const Window *window = &cascade->window;
    printf("format      %u\n", model->format);
    printf("label       %s\n", model->label);
    printf("window      %dx%d cells of %d channels, around an object of %.1fx%.1f\n", window->width,
           window->height, CHANNELS, window->object_width, window->object_height);
    printf("smallest    %d pixels tall\n", scanner_height_limit(window));
    printf("power law  ");
    for (int c = 0; c < GRADIENT_CHANNELS; c++)
        printf(" %.3f", window->exponents[c]);
    printf("\ncascade     %d trees of depth %d in %d layers\n", cascade->tree_count, TREE_DEPTH,
           cascade->layer_count);
    printf("committee   %d members of %d selectors over %d stumps each\n", COMMITTEE_SIZE,
           SELECTORS, SELECTOR_STUMPS);
    printf("verifier    %d HOG blocks\n", VERIFIER_BLOCKS);
    printf("anchors     %d objects, %d background\n", model->anchors[OBJECT].count,
           model->anchors[BACKGROUND].count);
    printf("learned     %s\n", model->learned.size > 0 ? "one camera's scene" : "nothing");
}

static Status run(StringList operands, Error *error)
{
    Model *model = model_load(operands.items[0], error);
    if (!model)
        return STATUS_FAILED;
    describe(model);
    model_free(model);
    return STATUS_DONE;
}

static const Example EXAMPLES[] = {
    {"See its class and the smallest object that it can find", "egret model car.model"},
    {0},
};

const Command MODEL_COMMAND = {
    .name = "model",
    .operands = "MODEL",
    .summary = "Check a model file and say what is in it",
    .details = "A file that is foreign, damaged, of another format or inconsistent is refused.",
    .examples = EXAMPLES,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
