// Gathers the gensteps of whole events, and sends them to navray.
#pragma once

#include "gensteps.hh"
#include "tally.hh"

#include <ctime>
#include <memory>
#include <stdexcept>

inline double cpu_seconds() { return double(std::clock()) / CLOCKS_PER_SEC; }

class Offload {
  public:
    Offload(const char *geometry, const char *device_name, size_t events) : tally_(events) {
        navray_device *device;
        check(navray_device_open(device_name, 1, &device));
        navray_detector *detector;
        const navray_status status = navray_detector_load(device, geometry, nullptr, &detector);
        navray_device_free(device);
        check(status);
        detector_.reset(detector);

        const char *const *warnings;
        size_t count;
        check(navray_detector_warnings(detector, &warnings, &count));
        for (size_t i = 0; i < count; ++i) std::fprintf(stderr, "navray: %s\n", warnings[i]);
    }

    void add(const G4Step &step) { add_gensteps(step, gensteps_); }

    void end_event(uint32_t event) {
        for (size_t i = events_.size(); i < gensteps_.size(); ++i) photons_ += gensteps_[i].photons;
        events_.resize(gensteps_.size(), event);
        // A GPU needs millions of photons to be busy.
        if (photons_ >= 10'000'000) flush();
    }

    void flush() {
        const double start = cpu_seconds();
        navray_run_options options{};
        options.size = sizeof options;
        navray_result *result;
        check(navray_run_gensteps(detector_.get(), gensteps_.data(), events_.data(),
                                  gensteps_.size(), &options, &result));
        const navray_hit *hits;
        size_t count;
        check(navray_result_hits(result, &hits, &count));
        for (size_t i = 0; i < count; ++i)
            tally_.add_hit(hits[i].event, hits[i].time, hits[i].wavelength);

        const navray_summary *summary;
        check(navray_result_summary(result, &summary));
        tally_.add_photons(summary->photons);
        if (summary->faults + summary->unfinished > 0)
            std::fprintf(stderr, "navray: %zu photons unfinished, %zu faults. %s\n",
                         size_t(summary->unfinished), size_t(summary->faults),
                         summary->first_fault);
        navray_result_free(result);
        gensteps_.clear(), events_.clear(), photons_ = 0;
        seconds_ += cpu_seconds() - start;
    }

    const Tally &tally() const { return tally_; }
    double seconds() const { return seconds_; }

  private:
    static void check(navray_status status) {
        if (status != NAVRAY_OK) throw std::runtime_error(navray_last_error());
    }

    std::unique_ptr<navray_detector, void (*)(navray_detector *)> detector_{nullptr,
                                                                            navray_detector_free};
    std::vector<navray_genstep> gensteps_;
    std::vector<uint32_t> events_;
    uint64_t photons_ = 0;
    Tally tally_;
    double seconds_ = 0;
};
