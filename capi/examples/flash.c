/* A flash of scintillation in the built-in tank, in each of two events. */
#include <navray.h>
#include <stdio.h>
#include <stdlib.h>

static void check(navray_status status) {
    if (status == NAVRAY_OK) return;
    fprintf(stderr, "%s\n", navray_last_error());
    exit(1);
}

int main(void) {
    navray_device *device;
    navray_detector *detector;
    check(navray_device_open("auto", 0, &device));
    check(navray_detector_load(device, "tank", NULL, &detector));

    navray_genstep flash = {.kind = NAVRAY_GENSTEP_SCINTILLATION, .photons = 100};
    flash.light.scintillation.decay_time = 5;
    navray_genstep gensteps[] = {flash, flash};
    uint32_t events[] = {0, 1};
    navray_run_options options = {.size = sizeof options, .seed = 42};
    navray_result *result;
    check(navray_run_gensteps(detector, gensteps, events, 2, &options, &result));

    const navray_hit *hits;
    size_t count;
    check(navray_result_hits(result, &hits, &count));
    for (size_t i = 0; i < count; ++i)
        printf("event %u: sensor %u at %.1f ns\n", hits[i].event, hits[i].sensor, hits[i].time);

    navray_result_free(result);
    navray_detector_free(detector);
    navray_device_free(device);
    return 0;
}
