/* The stages of an import. */
#include "dl4j/dl4j.h"

#include "dl4j/archive.h"
#include "dl4j/network.h"

enum { MAX_CONFIGURATION_MIB = 16, MAX_NORMALIZER_MIB = 64 };

typedef struct Importer {
    Network network;
    Archive archive;
    const Json *configuration;
    const Normalizer *normalizer;
    const char *member; /* The one being read, which an error is then about; or NULL. */
} Importer;

static void read_configuration(Importer *importer) {
    Network *network = &importer->network;
    importer->member = "configuration.json";
    FileContent text =
        lc_archive_read(network->attempt, &importer->archive, importer->archive.configuration,
                        MAX_CONFIGURATION_MIB, network->scratch);
    importer->configuration = lc_json_parse(network->attempt, network->scratch,
                                            (lichen_string){(const char *)text.bytes, text.size});
    if (lc_json_member(importer->configuration, "confs") == NULL &&
        lc_json_member(importer->configuration, "vertices") == NULL) {
        lc_abandon(network->attempt, LICHEN_ERROR_FORMAT,
                   "it has neither \"confs\" nor \"vertices\"; expected a Deeplearning4j "
                   "MultiLayerNetwork or ComputationGraph");
    }
}

/* The vector's own type decides, if there is one. */
static void open_parameters(Importer *importer) {
    Network *network = &importer->network;
    importer->member = "coefficients.bin";
    network->parameters = lc_parameters_open(network->import, &importer->archive.zip,
                                             importer->archive.parameters, network->scratch);
    const Json *type = lc_json_member(importer->configuration, "dataType");
    if (network->parameters.member == NULL && type != NULL && type->kind == JSON_STRING &&
        lc_nd4j_float_type(type->text.bytes) != LICHEN_TYPE_UNKNOWN) {
        network->parameters.header.type = lc_nd4j_float_type(type->text.bytes);
    }
    importer->member = NULL;
}

static void find_releases(Importer *importer) {
    Network *network = &importer->network;
    const Parameters *parameters = &network->parameters;
    const char *named = network->import->options.dl4j_version;
    network->releases = lc_releases_deduce(importer->configuration,
                                           parameters->member != NULL ? &parameters->header : NULL);
    if (named != NULL) {
        network->releases = lc_releases_choose(network->attempt, network->releases, named);
    }
}

static void read_normalizer(void *context) {
    Importer *importer = context;
    Network *network = &importer->network;
    FileContent content =
        lc_archive_read(network->attempt, &importer->archive, importer->archive.normalizer,
                        MAX_NORMALIZER_MIB, network->scratch);
    importer->normalizer = lc_normalizer_read(network->attempt, &content);
}

/* One that cannot be read matters only to a caller who asks for it. */
static void find_normalizer(Importer *importer) {
    Network *network = &importer->network;
    Attempt *attempt = network->attempt;
    bool is_asked_for = network->import->options.normalizes;
    if (importer->archive.normalizer == NULL && is_asked_for) {
        lc_abandon(attempt, LICHEN_ERROR_ARGUMENT,
                   "the option to normalize is set, but the file holds no normaliser; scale the "
                   "inputs as they were scaled for training");
    }
    if (importer->archive.normalizer == NULL) {
        return;
    }
    if (lc_attempt(attempt, read_normalizer, importer)) {
        network->normalizer = is_asked_for ? importer->normalizer : NULL;
        return;
    }
    lc_error_locate(attempt->error, "the normaliser cannot be read");
    if (is_asked_for || attempt->error->code == LICHEN_ERROR_MEMORY) {
        lc_abandon_as_is(attempt);
    }
    lc_import_warn(network->import, "%s", attempt->error->message);
}

static void describe(const Importer *importer, bool is_graph) {
    const Network *network = &importer->network;
    Import *import = network->import;
    import->description->format = "dl4j";
    lc_import_describe(import, "network", is_graph ? "ComputationGraph" : "MultiLayerNetwork");
    lc_import_describe(import, "dl4j_version",
                       lc_import_text(import, "%s", lc_releases_text(network->releases).text));
    if (importer->normalizer != NULL) {
        lc_import_describe(import, "normalizer", importer->normalizer->summary);
    }
}

static void import_archive(void *context) {
    Importer *importer = context;
    Network *network = &importer->network;
    importer->archive = lc_archive_open(network->attempt, network->import->content,
                                        network->import->options.inflation_limit);
    read_configuration(importer);
    open_parameters(importer);
    find_releases(importer);
    find_normalizer(importer);

    bool is_graph = lc_json_member(importer->configuration, "confs") == NULL;
    describe(importer, is_graph);
    if (is_graph) {
        lc_network_compile_graph(network, importer->configuration);
    } else {
        lc_network_compile_stack(network, importer->configuration);
    }
    lc_network_declare_inputs(network);
    lc_census_finish(&network->census, "a class of your own can be supplied as a custom operator");

    importer->member = "coefficients.bin";
    lc_parameters_load(&network->parameters);
}

void lc_dl4j_import(Import *import) {
    Attempt *attempt = import->attempt;
    Arena scratch = {.heap = attempt->arena->heap};
    Importer importer = {
        .network = {import, attempt, &scratch, .census.import = import},
    };
    bool is_imported = lc_attempt(attempt, import_archive, &importer);
    lc_arena_release(&scratch);
    if (!is_imported) {
        if (importer.member != NULL) {
            lc_error_locate(attempt->error, "%s", importer.member);
        }
        lc_abandon_as_is(attempt);
    }
}
