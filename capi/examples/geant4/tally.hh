// Counts photons and hits, and prints them with their statistical errors.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

class Mean {
  public:
    void add(double value) {
        const double change = value - mean_;
        mean_ += change / ++count_;
        squares_ += change * (value - mean_);
    }
    void print(const char *name) const {
        const double error = count_ > 1 ? std::sqrt(squares_ / (count_ - 1) / count_) : NAN;
        std::printf("  %-22s %.3f +- %.3f\n", name, mean_, error);
    }

  private:
    double count_ = 0, mean_ = 0, squares_ = 0;
};

class Tally {
  public:
    explicit Tally(size_t events) : hits_by_event_(events) {}

    void add_photons(uint64_t count) { photons_ += count; }
    void add_hit(size_t event, double time, double wavelength) {
        ++hits_by_event_.at(event);
        time_.add(time);
        wavelength_.add(wavelength);
    }

    // Only the error of the hits in an event includes how events differ from one another.
    void print(const char *name, double cpu_seconds) const {
        Mean in_event;
        double hits = 0;
        for (uint64_t count : hits_by_event_) in_event.add(count), hits += count;
        const double error = photons_ > 0 ? std::sqrt(hits * (1 - hits / photons_)) : 0;
        std::printf("%s\n  %-22s %.0f\n", name, "photons", photons_);
        std::printf("  %-22s %.0f +- %.0f\n", "hits", hits, error);
        in_event.print("hits in an event");
        time_.print("mean time, ns");
        wavelength_.print("mean wavelength, nm");
        std::printf("  %-22s %.3f\n", "CPU seconds", cpu_seconds);
    }

  private:
    std::vector<uint64_t> hits_by_event_;
    double photons_ = 0;
    Mean time_, wavelength_;
};
