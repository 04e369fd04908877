/* Runs the model once, wherever it was started. */
#include "host.h"

int main(int argc, char **argv) {
    host_start(argc, argv);
    host_load();
    lichen_model *model = host_open();
    host_run(model, "once");
    host_close(model);
    host_unload();
    return 0;
}
