// Takes one thread's optical photons from Geant4's stack, sends them to navray in batches, and
// gives back those that the application has to see.
#pragma once

#include "emission.hh"
#include "session.hh"
#include "tracker.hh"

#include <G4Event.hh>
#include <G4EventManager.hh>
#include <G4VTrackingManager.hh>

#include <unordered_map>

namespace navray::detail {

// A photon's energy times its wavelength in nm.
constexpr double energy_times_nm = CLHEP::h_Planck * CLHEP::c_light / CLHEP::nm;

inline const G4Event &current_event() {
    return *G4EventManager::GetEventManager()->GetConstCurrentEvent();
}

class Offload final : public G4VTrackingManager, public LightTaker {
  public:
    explicit Offload(std::shared_ptr<Session> session);
    ~Offload() override;

    // This thread's, or null.
    static Offload *current();

    void PreparePhysicsTable(const G4ParticleDefinition &particle) override;
    void BuildPhysicsTable(const G4ParticleDefinition &particle) override;
    void HandOverOneTrack(G4Track *track) override;
    // Geant4 calls this when its stack is empty, before the detectors' EndOfEvent.
    void FlushEvent() override;

    void begin_event();
    void call_back();
    void end_event();
    void end_run();

    bool is_on() const override { return settings_.mode == Mode::on; }
    bool takes(const G4Step &step) const override;
    PhotonProcesses &processes() { return tracker_.processes; }

  private:
    // A photon of a comparison, which Geant4 has tracked or will.
    struct Lineage {
        bool counts; // whether navray has it too, and it has made no hit yet
        double birth_time;
    };

    void begin_run();
    void check_scoring() const;
    void take_photon(Track photon);
    void take_light(Track carrier);
    void compare(Track photon, bool suits_navray);
    void track_sample();
    void track_as_sample(Track photon);
    bool is_shifted(const G4Track &photon);
    void send_photons();
    void send_gensteps();
    navray_run_options run_options() const;
    void deliver(navray_result *result, std::vector<Track> &sources, bool are_gensteps);
    bool absorption_deposits(const G4Material &material, double energy) const;

    std::shared_ptr<Session> session_;
    const Settings &settings_;
    Tracker tracker_;
    bool has_carrier_ = false, has_begun_run_ = false, has_callback_detector_ = false;

    // Of the run.
    std::shared_ptr<const Scene> scene_;
    std::unique_ptr<Locator> locator_;
    std::string actions_; // the names of those that may want to see photons
    std::vector<Shifter> shifters_;
    bool samples_ = false, absorbs_ = false;

    // Of the event.
    std::vector<Track> photons_, carriers_;
    uint64_t carried_ = 0;
    bool is_left_to_geant4_ = false;
    std::unordered_map<int, Lineage> lineages_;
    std::set<int> sampled_; // their shifted light is sampled too
    Tally tally_;
};

} // namespace navray::detail
