/* The lichen command: finds the verb, and gives help. */
#include "allocate.h"
#include "arguments.h"
#include "console.h"
#include "image/formats.h"
#include "picture.h"
#include "system.h"
#include "table.h"

#include <string.h>

static const Verb *const verbs[] = {&info_verb,  &run_verb,   &filter_verb,  &apply_verb,
                                    &bench_verb, &check_verb, &devices_verb, &selftest_verb};

static void print_overview(void) {
    puts("Usage: lichen VERB [ARGUMENTS]\n\nRuns ONNX, TensorFlow Lite and Deeplearning4j "
         "models, and image filters.\n\nVerbs:");
    Table table = {.alignments = "ll"};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        table_add_row(&table, verbs[i]->name, verbs[i]->summary);
    }
    table_print(&table);
    puts("\nExamples:\n"
         "  lichen info model.onnx\n"
         "  lichen run model.onnx -i cat.jpg --preset imagenet --labels labels.txt\n"
         "  lichen filter gaussian --sigma 4 scene.tif smooth.tif\n"
         "  lichen apply unet.onnx --labels cells.tif labels.tif\n"
         "  lichen bench model.tflite --profile\n"
         "  lichen check test_gridsample\n"
         "  lichen devices\n"
         "\n"
         "'lichen VERB --help' describes a verb, and 'lichen --version' this build.\n"
         "The exit status is 0 for success, 1 for a failure and 2 for a wrong command line.");
}

static void print_option_group(const OptionGroup *group) {
    Table table = {.alignments = "ll"};
    for (const Option *option = group->options; option->name != NULL; option++) {
        const char *letter = option->letter != 0 ? format_text("-%c,", option->letter) : "";
        const char *value = option->value != NULL ? option->value : "";
        table_add_row(&table, format_text("%3s --%s %s", letter, option->name, value),
                      option->help);
    }
    if (table.cell_count > 0) {
        printf("\n%s:\n", group->title);
        table_print_wrapped(&table);
    }
}

static void print_help(const Verb *verb) {
    printf("Usage: lichen %s", verb->name);
    for (const char *const *operand = verb->operands; *operand != NULL; operand++) {
        printf(" %s", *operand);
    }
    printf(" [OPTIONS]\n\n%s\n", verb->summary);
    if (verb->print_choices != NULL) {
        verb->print_choices();
    }
    for (const OptionGroup *group = verb->groups; group->options != NULL; group++) {
        print_option_group(group);
    }
    if (verb->examples != NULL) {
        printf("\nExamples:\n%s", verb->examples);
    }
}

static void print_version(void) {
    print_line("lichen %s", lichen_version());
    print_line("instruction set: %s", lichen_cpu_instruction_set());
    print_line("pictures: %s", describe_picture_support());
    print_line("images: %s", describe_tiff_support());
}

static const Verb *find_verb(const char *name) {
    const char *names = "";
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (strcmp(name, verbs[i]->name) == 0) {
            return verbs[i]->complete != NULL ? verbs[i]->complete() : verbs[i];
        }
        names = join_text(names, i + 1 < COUNT_OF(verbs) ? ", " : " or ", verbs[i]->name);
    }
    fail_usage("unknown verb '%s'; expected %s", name, names);
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

/* Moves on to the last word of the verb's name. */
static const Verb *take_verb(int *argc, char ***argv) {
    const Verb *verb = find_verb((*argv)[0]);
    if (verb->narrow == NULL || *argc < 2 || asks_for_help((*argv)[1])) {
        return verb;
    }
    --*argc;
    return verb->narrow(*++*argv);
}

static void dispatch(int argc, char **argv) {
    if (argc < 2) {
        fail_usage("the verb is missing; try 'lichen --help'");
    }
    if (strcmp(argv[1], "--version") == 0) {
        print_version();
    } else if (asks_for_help(argv[1]) && argc == 2) {
        print_overview();
    } else if (asks_for_help(argv[1])) {
        argc -= 2;
        argv += 2;
        print_help(take_verb(&argc, &argv));
    } else {
        argc--;
        argv++;
        const Verb *verb = take_verb(&argc, &argv);
        Arguments arguments = parse_arguments(verb, argc, argv);
        if (has_option(&arguments, "help")) {
            print_help(verb);
        } else {
            verb->perform(&arguments);
        }
    }
}

int main(int argc, char **argv) {
    system_start(&argc, &argv);
    dispatch(argc, argv);
    finish_printing();
    free_allocations();
    return 0;
}
