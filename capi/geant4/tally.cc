#include "tally.hh"

#include <G4SystemOfUnits.hh>
#include <G4ios.hh>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace navray::detail {

double Moments::variance_of_mean() const {
    return std::max(squares / count - mean() * mean(), 0.0) / (count - 1);
}

void Tally::add_hit(Side side, const std::string &volume, double delay, double energy) {
    Hits &hits = hits_[volume];
    hits.delay[side].add(delay / ns);
    hits.energy[side].add(energy / eV);
}

void Tally::add(const Tally &other) {
    offloaded += other.offloaded, as_gensteps += other.as_gensteps, tracked += other.tracked;
    ill_polarised += other.ill_polarised, trapped += other.trapped, faults += other.faults,
        ends += other.ends, unmatched += other.unmatched;
    for (const auto &[volume, count] : other.born_in) born_in[volume] += count;
    unmatched_on.insert(other.unmatched_on.begin(), other.unmatched_on.end());
    for (const Side side : {geant4, navray}) {
        seconds[side] += other.seconds[side];
        for (const auto &[volume, hits] : other.hits_) {
            hits_[volume].delay[side].add(hits.delay[side]);
            hits_[volume].energy[side].add(hits.energy[side]);
        }
    }
}

std::string Tally::unmatched_text() const {
    std::string names;
    for (const std::string &name : unmatched_on)
        if (names.size() < 200) names += (names.empty() ? "" : ", ") + name;
    return std::to_string(unmatched) + " of " + std::to_string(ends) +
           " hits were not on Geant4's boundary of " + names +
           "; look for overlaps with /geometry/test/run";
}

void Tally::print_comparison() const {
    char line[160];
    double worst = 0;
    const auto print = [&](const char *what, double ours, double theirs, double variance) {
        const double pull = ours == theirs ? 0 : (ours - theirs) / std::sqrt(variance);
        worst = std::max(worst, std::abs(pull));
        std::snprintf(line, sizeof line, "    %-16s %14.7g %14.7g %+8.1f", what, theirs, ours,
                      pull);
        G4cout << line << G4endl;
    };
    const auto print_means = [&](const char *what, const Moments(&sides)[2]) {
        // The mean of fewer is too far from Gaussian for a pull.
        if (std::min(sides[geant4].count, sides[navray].count) < 30) return;
        const double rounding = 1e-6 * sides[geant4].mean(); // for light that is all alike
        print(what, sides[navray].mean(), sides[geant4].mean(),
              sides[navray].variance_of_mean() + sides[geant4].variance_of_mean() +
                  rounding * rounding);
    };
    std::snprintf(line, sizeof line, "%-20s %14s %14s %8s", "navray: comparison", "Geant4",
                  "navray", "pull");
    G4cout << line << G4endl;
    for (const auto &[volume, hits] : hits_) {
        G4cout << "  " << volume << G4endl;
        const double ours = hits.delay[navray].count, theirs = hits.delay[geant4].count;
        print("hits", ours, theirs, ours + theirs);
        print_means("mean delay, ns", hits.delay);
        print_means("mean energy, eV", hits.energy);
    }
    std::snprintf(line, sizeof line, "  %-18s %14.3f %14.3f", "seconds", seconds[geant4],
                  seconds[navray]);
    G4cout << line << G4endl;
    G4cout << (hits_.empty() ? "navray: there are no hits to compare"
               : worst < 4   ? "navray: the hits agree within 4 standard deviations"
                             : "navray: the hits DIFFER by over 4 standard deviations")
           << G4endl;
}

} // namespace navray::detail
