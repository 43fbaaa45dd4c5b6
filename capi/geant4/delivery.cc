// Gives navray's results to the application.
#include "offload.hh"

#include "optics.hh"

#include <Randomize.hh>

namespace navray::detail {

namespace {

template <class Number> G4ThreeVector vector_of(const Number (&parts)[3]) {
    return {parts[0], parts[1], parts[2]};
}

// A photon of a genstep, as Geant4 would have made it.
Track newborn(const G4Track &carrier, const navray_path_ends &path) {
    auto *particle =
        new G4DynamicParticle(G4OpticalPhoton::Definition(), vector_of(path.birth_direction).unit(),
                              energy_times_nm / path.birth_wavelength);
    particle->SetPolarization(vector_of(path.birth_polarisation));
    auto photon = std::make_unique<G4Track>(particle, carrier.GetGlobalTime() + path.birth_time,
                                            vector_of(path.birth_position));
    photon->SetTouchableHandle(carrier.GetTouchableHandle());
    photon->SetOriginTouchableHandle(carrier.GetTouchableHandle());
    photon->SetParentID(carrier.GetParentID());
    photon->SetCreatorProcess(carrier.GetCreatorProcess());
    photon->SetCreatorModelID(carrier.GetCreatorModelID());
    photon->SetWeight(carrier.GetWeight());
    return photon;
}

} // namespace

// navray has one fate for absorption, and for a shifter that gives nothing back. Only the first
// deposits.
bool Offload::absorption_deposits(const G4Material &material, double energy) const {
    const auto rate = [&](int key) {
        const G4MaterialPropertyVector *lengths = property(&material, key);
        return lengths ? 1 / lengths->Value(energy) : 0;
    };
    const double absorbing = absorbs_ ? rate(kABSLENGTH) : 0;
    double losing = 0;
    for (const Shifter &shifter : shifters_) {
        const G4MaterialPropertyVector *spectrum = property(&material, shifter.spectrum);
        const bool emits = spectrum && energy > spectrum->GetMinEnergy();
        losing += rate(shifter.length) * (emits ? 1 - constant(&material, shifter.photons, 1) : 1);
    }
    return absorbing > 0 && !(losing > 0 && G4UniformRand() * (absorbing + losing) < losing);
}

void Offload::deliver(navray_result *result, std::vector<Track> &sources, bool are_gensteps) {
    const Owned<navray_result> owner(result, navray_result_free);
    const navray_summary *summary;
    check(navray_result_summary(result, &summary));
    tally_.offloaded += summary->photons;
    tally_.faults += summary->faults, tally_.trapped += summary->unfinished;
    const Span hits(navray_result_hits, result);
    const Span times(navray_result_times, result);
    const Span paths(navray_result_paths, result);
    const Span carriers(navray_result_track_ids, result);

    for (size_t index = 0; index < hits.size && !current_event().IsAborted(); ++index) {
        const navray_hit &hit = hits[index];
        const auto had = [&](int flag) { return (hit.flags >> flag & 1) != 0; };
        Track &source = sources[are_gensteps ? carriers[index] : hit.photon];
        const bool was_shifted = had(NAVRAY_FLAG_REEMITTED);
        const PhotonState state{vector_of(paths[index].end), vector_of(hit.direction).unit(),
                                vector_of(hit.polarisation).unit(),
                                source->GetGlobalTime() + times[index],
                                are_gensteps || was_shifted ? energy_times_nm / hit.wavelength
                                                            : source->GetKineticEnergy()};
        std::optional<LastStep> step;
        if (had(NAVRAY_FLAG_DETECTED)) {
            step = locator_->of_hit(state.position, state.direction, state.energy);
            ++tally_.ends;
            if (step->fate == Fate::unknown) {
                ++tally_.unmatched;
                const Span sensors(navray_detector_sensors, scene_->detector.get());
                if (hit.sensor < sensors.size) tally_.unmatched_on.insert(sensors[hit.sensor].name);
            }
        } else if (had(NAVRAY_FLAG_SURFACE_ABSORBED)) {
            step = locator_->of_surface_absorption(state.position, state.direction);
        } else if (had(NAVRAY_FLAG_BULK_ABSORBED)) {
            step = locator_->of_bulk_absorption(state.position, state.direction);
            if (step && !absorption_deposits(*step->material, state.energy)) step.reset();
        }
        if (!step || !step->near) continue;

        if (settings_.mode == Mode::compare) {
            if (step->far)
                tally_.add_hit(Tally::navray, step->far->GetVolume()->GetLogicalVolume()->GetName(),
                               times[index], state.energy);
            continue;
        }
        // A shifted photon's own parent was never a track, unless it was a primary.
        const bool is_primarys = was_shifted && source->GetParentID() == 0;
        const int parent = is_primarys ? source->GetTrackID() : source->GetParentID();
        if (tracker_.hides_detections && step->fate == Fate::detected && !needs_ends(step->role)) {
            tracker_.hits.push_back({step->far.release(), state.position, state.direction,
                                     state.polarisation, state.time, state.energy,
                                     source->GetWeight(), parent});
            continue;
        }
        Track photon = are_gensteps ? newborn(*source, paths[index]) : std::move(source);
        if (are_gensteps || is_primarys) photon->SetTrackID(tracker_.new_track_id());
        photon->SetParentID(parent);
        if (was_shifted)
            photon->SetCreatorProcess(scene_->has_first_shifter ? processes().wls
                                                                : processes().wls2);
        tracker_.resume(std::move(photon), std::move(*step), state);
    }
}

} // namespace navray::detail
