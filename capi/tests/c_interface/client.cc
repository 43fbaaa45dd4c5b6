// Uses the library as a C++ program does. It runs in tests/data, and its argument is the folder
// where programs.rs has put what the Rust library gives.
#include <navray.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == NAVRAY_OK)
#define FAILS(call, status, words) \
    CHECK((call) == NAVRAY_##status && std::strstr(navray_last_error(), words))

namespace {

using std::string;
using std::vector;

const double light_speed = 299.792458;
navray_device *device;
string answers;

void check(bool passed, const char *condition, int line) {
    if (passed) return;
    std::fprintf(stderr, "line %d: %s\nlast error: %s\n", line, condition, navray_last_error());
    std::exit(1);
}

bool near(double found, double expected, double tolerance) {
    return std::abs(found - expected) <= tolerance;
}

template <class T> T sized() {
    T options{};
    options.size = sizeof options;
    return options;
}

template <class T> string bytes(const vector<T> &values) {
    return string(reinterpret_cast<const char *>(values.data()), values.size() * sizeof(T));
}

string answer(const char *name) {
    std::FILE *file = std::fopen((answers + "/" + name).c_str(), "rb");
    CHECK(file);
    string content;
    for (int byte; (byte = std::fgetc(file)) != EOF;) content += char(byte);
    std::fclose(file);
    CHECK(!content.empty());
    return content;
}

template <class Work> void on_four_threads(Work work) {
    std::thread threads[] = {std::thread(work), std::thread(work), std::thread(work)};
    work();
    for (auto &thread : threads) thread.join();
}

struct Run {
    Run(const navray_detector *detector, const vector<navray_genstep> &gensteps,
        const uint32_t *events = nullptr, const navray_run_options *options = nullptr) {
        OK(navray_run_gensteps(detector, gensteps.data(), events, gensteps.size(), options, &result));
        read();
    }
    Run(const navray_detector *detector, const vector<navray_photon> &photons,
        const navray_run_options *options = nullptr) {
        OK(navray_run_photons(detector, photons.data(), nullptr, photons.size(), options, &result));
        read();
    }
    Run(const Run &) = delete;
    ~Run() { navray_result_free(result); }
    void read() {
        const navray_hit *first;
        size_t count;
        OK(navray_result_hits(result, &first, &count));
        hits.assign(first, first + count);
        OK(navray_result_summary(result, &summary));
    }
    navray_result *result;
    vector<navray_hit> hits;
    const navray_summary *summary;
};

navray_detector *load(const char *path, const navray_detector_options *options = nullptr) {
    navray_detector *detector;
    OK(navray_detector_load(device, path, options, &detector));
    return detector;
}

navray_photon upward_photon(float z) {
    return {{0, 0, z}, 2, {0, 0, 5}, 0, {0, 1, 0}, 400, {}};
}

vector<navray_genstep> tank_gensteps() {
    navray_genstep cerenkov{NAVRAY_GENSTEP_CERENKOV, 0, 0, 300, {1, 2, 3}, 4, {}, 0, 0, 0, 0, 0, {}};
    cerenkov.displacement[0] = 30, cerenkov.displacement[2] = 40, cerenkov.length = 51;
    cerenkov.pdg = 13, cerenkov.charge = -1, cerenkov.weight = 2, cerenkov.speed = 290;
    navray_genstep scintillation = cerenkov;
    scintillation.kind = NAVRAY_GENSTEP_SCINTILLATION, scintillation.photons = 500;
    scintillation.light.scintillation.component = 1;
    scintillation.light.scintillation.spare[0] = 1;
    scintillation.light.scintillation.decay_time = 20;
    navray_cerenkov &light = cerenkov.light.cerenkov;
    light.inverse_beta = 1.125, light.wavelengths[0] = 350, light.wavelengths[1] = 550;
    light.widest_cos = 0.5, light.widest_sin_squared = 0.75;
    light.yields[0] = 20, light.yields[1] = 10, light.end_speed = 280;
    return {cerenkov, scintillation};
}

void events_match_rust_together_and_alone() {
    navray_detector *tank = load("tank");
    const auto gensteps = tank_gensteps();
    CHECK(bytes(gensteps) == answer("gensteps"));
    const uint32_t events[] = {7, 3};
    auto options = sized<navray_run_options>();
    options.seed = uint64_t(1) << 40;
    on_four_threads([&] {
        CHECK(bytes(Run(tank, gensteps, events, &options).hits) == answer("hits"));
        const Run first(tank, {gensteps[0]}, events, &options);
        const Run second(tank, {gensteps[1]}, events + 1, &options);
        CHECK(bytes(first.hits) + bytes(second.hits) == answer("hits"));
    });

    options.max_interactions = 1;
    CHECK(Run(tank, gensteps, events, &options).summary->unfinished > 400);
    navray_detector_free(tank);
}

void light_crosses_a_ball(const char *precision) {
    auto options = sized<navray_detector_options>();
    options.precision = precision;
    navray_detector *ball = load("ball.gdml", &options);
    const navray_sensor *sensors;
    size_t count;
    OK(navray_detector_sensors(ball, &sensors, &count));

    const double photons = 20000, share = std::exp(-1000.0 / 2000);
    const Run run(ball, vector<navray_photon>(photons, upward_photon(30)));
    CHECK(near(run.hits.size(), photons * share, 4 * std::sqrt(photons * share * (1 - share))));
    CHECK(run.summary->photons == photons && run.summary->faults == 0);
    CHECK(run.summary->fates[NAVRAY_FLAG_BULK_ABSORBED] + run.hits.size() == photons);
    for (const navray_hit &hit : run.hits) {
        CHECK(hit.sensor < count && sensors[hit.sensor].name == string("wall"));
        CHECK(sensors[hit.sensor].position[2] == 30 && near(hit.position[2], 1030, 0.01));
        CHECK(near(hit.time, 2 + 1000 * 1.5 / light_speed, 1e-4));
        CHECK(hit.wavelength == 400 && hit.polarisation[1] == 1 && hit.direction[2] == 1);
    }

    auto absorbed = sized<navray_run_options>();
    absorbed.hit_mask = 1 << NAVRAY_FLAG_BULK_ABSORBED;
    const Run rest(ball, vector<navray_photon>(photons, upward_photon(30)), &absorbed);
    CHECK(rest.hits.size() + run.hits.size() == photons && rest.hits[0].sensor == NAVRAY_NONE);

    const Run cone(ball, {tank_gensteps()[0]});
    CHECK(cone.hits.size() > 100);
    for (const navray_hit &hit : cone.hits)
        CHECK(near(0.6 * hit.direction[0] + 0.8 * hit.direction[2], 1.125 / 1.5, 1e-5));
    navray_detector_free(ball);
}

void a_bad_photon_is_counted_and_the_rest_go_on() {
    navray_detector *screen = load("screen.json");
    const Run run(screen, {upward_photon(0), upward_photon(NAN), upward_photon(50)});
    CHECK(run.hits.size() == 2 && run.hits[1].photon == 2 && run.summary->faults == 1);
    CHECK(near(run.hits[1].time, 2 + 50 * 1.25 / light_speed, 1e-5));
    CHECK(run.summary->first_fault == string("photon 1: bad_start"));

    navray_genstep unknown{};
    unknown.photons = 5;
    CHECK(Run(screen, {unknown}).summary->faults == 5);
    CHECK(Run(screen, vector<navray_genstep>()).summary->photons == 0);
    navray_detector_free(screen);
}

void weights_and_whole_times_are_given_to_those_who_ask() {
    navray_detector_options shifting{};
    shifting.size = sizeof shifting, shifting.optics = "gain.yaml";
    navray_detector *tank = load("tank", &shifting);
    navray_run_options options{};
    options.size = sizeof options, options.reads_weights = 1;
    size_t count;
    const float *weights;
    const Run steps(tank, tank_gensteps(), nullptr, &options);
    OK(navray_result_weights(steps.result, &weights, &count));
    CHECK(count > 0 && count == steps.hits.size() && weights[count - 1] == 2);

    vector<navray_photon> photons(500, upward_photon(0));
    for (navray_photon &photon : photons) photon.wavelength = 150, photon.time = 1e9f;
    navray_result *result;
    FAILS(navray_run_photons(tank, photons.data(), nullptr, 500, nullptr, &result), BAD_ARGUMENT,
          "reads_weights");
    const Run late(tank, photons, &options);
    const double *times;
    OK(navray_result_weights(late.result, &weights, &count));
    OK(navray_result_times(late.result, &times, &count));
    CHECK(count > 0 && weights[0] == 1.5f && near(times[0], 1e9 + 12, 9));
    const int64_t *track_ids;
    OK(navray_result_track_ids(late.result, &track_ids, &count));
    CHECK(count > 0 && track_ids[count - 1] == -1);
    navray_detector_free(tank);
}

// In the ball, light goes straight from its birth to its end.
void paths_join_each_birth_to_its_end() {
    navray_detector *ball = load("ball.gdml");
    const vector<navray_genstep> cone{tank_gensteps()[0]};
    auto options = sized<navray_run_options>();
    const navray_path_ends *paths;
    size_t count;
    const Run plain(ball, cone, nullptr, &options);
    OK(navray_result_paths(plain.result, &paths, &count));
    CHECK(count == 0 && plain.hits.size() < 300);

    options.reads_paths = 1;
    for (const uint32_t every_photon : {0, 1}) {
        options.every_photon = every_photon;
        const Run run(ball, cone, nullptr, &options);
        OK(navray_result_paths(run.result, &paths, &count));
        CHECK(count == run.hits.size() && count == (every_photon ? 300 : plain.hits.size()));
        for (size_t i = 0; i < count; ++i) {
            const navray_path_ends &path = paths[i];
            const double length = (run.hits[i].time - path.birth_time) * light_speed / 1.5;
            for (int axis = 0; axis < 3; ++axis) {
                const double flown = path.end[axis] - path.birth_position[axis];
                CHECK(near(flown, length * path.birth_direction[axis], 0.01));
            }
            CHECK(path.birth_wavelength == run.hits[i].wavelength);
        }
    }
    options.hit_mask = 1;
    navray_result *result;
    FAILS(navray_run_gensteps(ball, cone.data(), nullptr, 1, &options, &result), BAD_ARGUMENT,
          "not both");
    navray_detector_free(ball);
}

void options_may_be_older_or_newer() {
    navray_detector *tank = load("tank");
    const auto gensteps = tank_gensteps();
    struct {
        navray_run_options known;
        size_t added;
    } newer{};
    newer.known.size = sizeof newer, newer.known.seed = 5;
    auto older = newer.known;
    older.size = offsetof(navray_run_options, max_interactions), older.hit_mask = 0xFFFFFFFF;
    const string hits = bytes(Run(tank, gensteps, nullptr, &newer.known).hits);
    CHECK(hits == bytes(Run(tank, gensteps, nullptr, &older).hits));
    CHECK(hits != bytes(Run(tank, gensteps).hits));

    navray_result *result;
    const auto run = [&](const navray_run_options &options) {
        return navray_run_gensteps(tank, nullptr, nullptr, 0, &options, &result);
    };
    newer.added = 1;
    FAILS(run(newer.known), BAD_ARGUMENT, "sets a field");
    FAILS(run(navray_run_options{}), BAD_ARGUMENT, "has size 0");
    older.size = sizeof older;
    FAILS(run(older), BAD_ARGUMENT, "`hit_mask` is 0xffffffff");
    navray_detector_free(tank);
}

void bad_photon_calls_are_refused() {
    navray_device *other = device;
    FAILS(navray_device_open("tpu", 1, &other), BAD_ARGUMENT, "unknown device `tpu`");
    CHECK(!other);
    FAILS(navray_device_open("cuda:4000", 1, &other), DEVICE_FAILED, "");
    FAILS(navray_device_open("cpu", -1, &other), BAD_ARGUMENT, "--threads");
    FAILS(navray_device_open(nullptr, 1, &other), BAD_ARGUMENT, "`name` is null");
    FAILS(navray_device_open("cpu", 1, nullptr), BAD_ARGUMENT, "`device` is null");
    std::thread([] { CHECK(*navray_last_error() == 0); }).join();

    navray_detector *detector;
    FAILS(navray_detector_load(device, "absent.gdml", nullptr, &detector), BAD_FILE, "absent.gdml");
    FAILS(navray_detector_load(device, "knots.csv", nullptr, &detector), BAD_FILE, "knots.csv");
    FAILS(navray_detector_load(device, "\xFF", nullptr, &detector), BAD_ARGUMENT, "not UTF-8");
    FAILS(navray_detector_load(nullptr, "tank", nullptr, &detector), BAD_ARGUMENT, "`device`");
    auto options = sized<navray_detector_options>();
    options.rules = "fluka";
    FAILS(navray_detector_load(device, "tank", &options, &detector), BAD_ARGUMENT, "geant4, opticks");

    detector = load("ball.gdml");
    navray_result *result;
    const navray_photon photon = upward_photon(0);
    const auto run = [&](const navray_detector *detector, const navray_photon *first, size_t count) {
        return navray_run_photons(detector, first, nullptr, count, nullptr, &result);
    };
    FAILS(run(nullptr, &photon, 1), BAD_ARGUMENT, "`detector` is null");
    FAILS(run(detector, nullptr, 1), BAD_ARGUMENT, "`photons` is null");
    FAILS(run(detector, &photon, -1), BAD_ARGUMENT, "cannot have");
    const navray_hit *hits;
    const char *const *warnings;
    size_t count;
    FAILS(navray_result_hits(result, &hits, &count), BAD_ARGUMENT, "`result` is null");
    FAILS(navray_detector_warnings(detector, &warnings, nullptr), BAD_ARGUMENT, "`count` is null");
    navray_result_free(nullptr);
    navray_detector_free(detector);
}

navray_splines *load_splines() {
    auto options = sized<navray_splines_options>();
    options.parameters = "parameters.yaml";
    navray_splines *splines;
    OK(navray_splines_load("knots.csv", &options, &splines));
    return splines;
}

void a_table_of_events_brings_the_normalisations() {
    auto options = sized<navray_splines_options>();
    options.parameters = "parameters.yaml", options.events = "events.csv";
    navray_splines *splines;
    OK(navray_splines_load("knots.csv", &options, &splines));
    navray_reweighter *reweighter;
    OK(navray_reweighter_create(device, splines, nullptr, &reweighter));
    // The last event has no spline.
    const double mass_flux_rate[] = {1, 0, 4};
    vector<float> weights(4);
    OK(navray_reweighter_weights(reweighter, mass_flux_rate, 3, weights.data(), 4));
    CHECK((weights == vector<float>{8, 12, 4, 4}));
    navray_reweighter_free(reweighter);
    navray_splines_free(splines);
}

void physics_and_whole_jobs_come_as_json() {
    auto options = sized<navray_detector_options>();
    options.physics = R"({"max_steps": 0})";
    navray_detector *tank = load("tank", &options);
    const Run unmoved(tank, vector<navray_photon>(5, upward_photon(0)), nullptr);
    const navray_summary *summary;
    OK(navray_result_summary(unmoved.result, &summary));
    CHECK(summary->unfinished == 5);
    navray_detector_free(tank);
    options.physics = R"({"weighed": true})";
    FAILS(navray_detector_load(device, "tank", &options, &tank), BAD_ARGUMENT, "`weighted`");

    navray_report *report;
    OK(navray_job_run(R"({"job": "propagate", "detector": "telescope", "generate": 3, "theta": 0,
                          "device": "cpu"})", &report));
    const char *json;
    OK(navray_report_summary(report, &json));
    CHECK(string(json).find(R"("sensitive_hits":30,)") != string::npos);
    navray_report_free(report);
    FAILS(navray_job_run("[]", &report), BAD_ARGUMENT, "one JSON object");
}

navray_sample sample_of(const navray_splines *splines) {
    static const uint32_t bins[] = {0, 0, 1};
    static const double data[] = {4, 1};
    return {sizeof(navray_sample), splines, bins, nullptr, 3, data, 2, nullptr};
}

void weights_follow_their_lines() {
    navray_splines *splines = load_splines();
    const char *const *texts;
    size_t count;
    OK(navray_splines_events(splines, &count));
    CHECK(count == 3);
    OK(navray_splines_parameters(splines, &texts, &count));
    CHECK(count == 2 && texts[0] == string("mass") && texts[1] == string("flux"));
    OK(navray_splines_notes(splines, &texts, &count));
    CHECK(count == 1 && texts[0] == string("the normalisation rate is not applied"));

    auto options = sized<navray_reweighter_options>();
    options.extrapolation = "clamped";
    navray_reweighter *reweighter;
    OK(navray_reweighter_create(device, splines, &options, &reweighter));
    navray_splines_free(splines);
    const double values[] = {0.5, 0.5, 3, -1}, bad[] = {NAN, 0};
    on_four_threads([&] {
        vector<float> weights(6);
        OK(navray_reweighter_weights(reweighter, values, 4, weights.data(), 6));
        CHECK(weights == vector<float>({1.5, 2.25, 1.25, 2, 2.25, 0.5}));
    });

    float few[3];
    FAILS(navray_reweighter_weights(reweighter, values, 4, few, 3), BAD_ARGUMENT, "needs 6 places");
    FAILS(navray_reweighter_weights(reweighter, values, 3, few, 3), BAD_ARGUMENT, "whole vectors");
    FAILS(navray_reweighter_weights(reweighter, bad, 2, few, 3), BAD_ARGUMENT, "parameter mass");
    FAILS(navray_reweighter_weights(reweighter, values, 2, nullptr, 3), BAD_ARGUMENT, "is null");
    FAILS(navray_splines_load("ball.gdml", nullptr, &splines), BAD_FILE, "ball.gdml");
    navray_reweighter_free(reweighter);
}

double poisson(double predicted, double data) {
    return predicted - data + data * std::log(data / predicted);
}

void the_likelihood_is_poisson_with_a_prior() {
    navray_splines *splines = load_splines();
    const navray_sample sample = sample_of(splines);
    auto options = sized<navray_likelihood_options>();
    options.prior = "parameters.yaml";
    navray_likelihood *fit;
    OK(navray_likelihood_create(device, &sample, 1, &options, &fit));
    navray_splines_free(splines);
    const char *const *names;
    size_t count;
    OK(navray_likelihood_parameters(fit, &names, &count));
    CHECK(count == 2 && names[1] == string("flux"));

    // The bins have 1.5 + 2 * 1.125 and 1.25. The values are -1/4 and 1 sigma from the prior's.
    const double values[] = {0.5, 0.5, 0.5, 0.5}, prior = (0.25 * 0.25 + 1) / 2;
    const double first = 1 - 4 / 3.75, second = 1 - 1 / 1.25;
    double nll, gradient[2], both[2];
    OK(navray_likelihood_gradient(fit, values, 2, &nll, gradient));
    CHECK(near(nll, poisson(3.75, 4) + poisson(1.25, 1) + prior, 1e-12));
    CHECK(near(gradient[0], first * (1 + 2 * 1.125) - 0.25 / 2, 1e-6));
    CHECK(near(gradient[1], first * 2 * 0.25 + second * 0.5 + 1 / 0.5, 1e-6));
    OK(navray_likelihood_nll(fit, values, 4, both, 2));
    CHECK(both[0] == nll && both[1] == nll);

    const float weights[] = {2, 0, 4};
    const double data[] = {3, 5};
    OK(navray_likelihood_set_weights(fit, 0, weights, 3));
    OK(navray_likelihood_set_data(fit, 0, data, 2));
    OK(navray_likelihood_nll(fit, values, 2, &nll, 1));
    CHECK(near(nll, prior, 1e-12));

    FAILS(navray_likelihood_set_data(fit, 1, data, 2), BAD_ARGUMENT, "no sample 1");
    FAILS(navray_likelihood_set_weights(fit, 0, weights, 2), BAD_ARGUMENT, "but there are 2");
    FAILS(navray_likelihood_gradient(fit, values, 4, &nll, gradient), BAD_ARGUMENT, "4");
    FAILS(navray_likelihood_nll(nullptr, values, 2, &nll, 1), BAD_ARGUMENT, "`likelihood`");
    navray_likelihood_free(fit);
}

void two_samples_match_rust() {
    navray_splines *splines = load_splines();
    const float weights[] = {0.5, 2, 3};
    navray_sample samples[] = {sample_of(splines), sample_of(splines)};
    samples[1].weights = weights, samples[1].statistic = "barlow-beeston";
    auto options = sized<navray_likelihood_options>();
    options.extrapolation = "clamped";
    navray_likelihood *fit;
    OK(navray_likelihood_create(device, samples, 2, &options, &fit));
    on_four_threads([&] {
        const double values[] = {0.3, -1.5};
        vector<double> found(3);
        OK(navray_likelihood_gradient(fit, values, 2, &found[0], &found[1]));
        CHECK(bytes(found) == answer("fit"));
    });
    navray_likelihood_free(fit);

    const auto create = [&] { return navray_likelihood_create(device, samples, 2, nullptr, &fit); };
    samples[1].bin_count = 1;
    FAILS(create(), BAD_ARGUMENT, "sample 1: the bin of event 2");
    samples[1].splines = nullptr;
    FAILS(create(), BAD_ARGUMENT, "sample 1: `splines` is null");
    navray_splines_free(splines);
}

} // namespace

int main(int, char **words) {
    answers = words[1];
    CHECK(navray_abi_version() == NAVRAY_ABI_VERSION);
    OK(navray_device_open("cpu", 2, &device));
    const char *name;
    OK(navray_device_name(device, &name));
    CHECK(*name);

    events_match_rust_together_and_alone();
    light_crosses_a_ball("f32");
    light_crosses_a_ball("f64");
    a_bad_photon_is_counted_and_the_rest_go_on();
    weights_and_whole_times_are_given_to_those_who_ask();
    paths_join_each_birth_to_its_end();
    options_may_be_older_or_newer();
    bad_photon_calls_are_refused();
    weights_follow_their_lines();
    a_table_of_events_brings_the_normalisations();
    physics_and_whole_jobs_come_as_json();
    the_likelihood_is_poisson_with_a_prior();
    two_samples_match_rust();
    navray_device_free(device);
    std::printf("navray %s passed\n", navray_version());
}
