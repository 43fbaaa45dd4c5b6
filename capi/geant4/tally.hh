// What a run has done, and how navray's hits compare with Geant4's.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace navray::detail {

struct Moments {
    void add(double value) { count += 1, sum += value, squares += value * value; }
    void add(const Moments &other) {
        count += other.count, sum += other.sum, squares += other.squares;
    }
    double mean() const { return sum / count; }
    double variance_of_mean() const;

    double count = 0, sum = 0, squares = 0;
};

struct Tally {
    enum Side { geant4, navray };

    // A photon that is detected on a volume of this name, or reaches one that is handed over.
    void add_hit(Side side, const std::string &volume, double delay, double energy);
    void add(const Tally &other);
    std::string unmatched_text() const;
    void print_comparison() const;

    uint64_t offloaded = 0, as_gensteps = 0; // photons; the second are among the first
    uint64_t tracked = 0;                    // by Geant4 from their births
    uint64_t ill_polarised = 0;              // those of them whose polarisation navray would change
    uint64_t trapped = 0;                    // that navray gave up as never ending
    uint64_t faults = 0;                     // that navray could not make or follow
    uint64_t ends = 0, unmatched = 0;        // on boundaries; Geant4 has none for the second
    std::map<std::string, uint64_t> born_in; // those tracked, by the volume that made it so
    std::set<std::string> unmatched_on;      // the names of those volumes
    double seconds[2] = {};

  private:
    struct Hits {
        Moments delay[2], energy[2];
    };
    std::map<std::string, Hits> hits_;
};

} // namespace navray::detail
