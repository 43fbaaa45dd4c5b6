/* Uses every photon struct of the header beside it, as a program of that release would. */
#include <stdio.h>

#include "navray.h"

#define CHECK(holds) if (!(holds)) return printf("line %d: %s\n", __LINE__, navray_last_error()), 0

int main(void) {
    navray_device *device;
    navray_detector *detector;
    navray_result *result;
    const navray_sensor *sensors;
    const navray_hit *hits;
    const navray_summary *summary;
    size_t sensor_count, count;
    navray_detector_options load = {sizeof load, "geant4", "f64"};
    navray_run_options run = {sizeof run, 5, 0, 0};
    /* That header says that the weight is not read. */
    navray_genstep flash = {.kind = NAVRAY_GENSTEP_SCINTILLATION, .photons = 1000, .weight = -7};
    const uint32_t event = 3;
    flash.light.scintillation.component = 1;
    flash.light.scintillation.decay_time = 5;

    CHECK(navray_abi_version() == NAVRAY_ABI_VERSION);
    CHECK(!navray_device_open("cpu", 1, &device));
    CHECK(!navray_detector_load(device, "tank", &load, &detector));
    CHECK(!navray_detector_sensors(detector, &sensors, &sensor_count) && sensor_count == 200);
    CHECK(!navray_run_gensteps(detector, &flash, &event, 1, &run, &result));
    CHECK(!navray_result_hits(result, &hits, &count) && !navray_result_summary(result, &summary));
    CHECK(count > 20 && count == summary->fates[NAVRAY_FLAG_DETECTED]);
    CHECK(summary->photons == 1000 && summary->faults == 0 && summary->unfinished == 0);
    for (size_t i = 0; i < count; ++i) {
        CHECK(hits[i].event == event && hits[i].sensor < sensor_count && hits[i].time > 3);
        for (int axis = 0; axis < 3; ++axis) {
            const double gap = hits[i].position[axis] - sensors[hits[i].sensor].position[axis];
            CHECK(-200 < gap && gap < 200);
        }
    }
    navray_result_free(result);
    navray_detector_free(detector);
    navray_device_free(device);
    puts("passed");
    return 0;
}
