// Geant4's G4QuasiCerenkov and G4QuasiScintillation are not used: they cannot choose step by step,
// and applications look for processes of the usual classes.
#include "emission.hh"

#include "optics.hh"

#include <G4Cerenkov.hh>
#include <G4LossTableManager.hh>
#include <G4PhysicalConstants.hh>
#include <G4PhysicsModelCatalog.hh>
#include <G4QuasiOpticalPhoton.hh>
#include <G4Scintillation.hh>
#include <G4Step.hh>
#include <G4SystemOfUnits.hh>

#include <array>
#include <cstring>

namespace navray::detail {

namespace {

// navray takes the material from the middle of the step's chord, which it gets in floats.
bool has_sure_middle(const G4Step &step) {
    const G4StepPoint &start = *step.GetPreStepPoint(), &end = *step.GetPostStepPoint();
    const double chord = step.GetDeltaPosition().mag();
    const double rounding = FLT_EPSILON * (start.GetPosition().mag() + chord) + 1e-6 * mm;
    if (std::max(start.GetSafety(), end.GetSafety()) > chord / 2 + rounding) return true;
    return chord > 1000 * rounding && chord > 0.99 * step.GetStepLength();
}

navray_genstep genstep_along(const G4Step &step, uint32_t kind, int photons) {
    navray_genstep genstep{};
    genstep.kind = kind;
    genstep.photons = photons;
    for (int axis = 0; axis < 3; ++axis) {
        genstep.position[axis] = step.GetPreStepPoint()->GetPosition()[axis];
        genstep.displacement[axis] = step.GetDeltaPosition()[axis];
    }
    genstep.length = step.GetStepLength();
    genstep.charge = step.GetTrack()->GetDefinition()->GetPDGCharge() / eplus;
    return genstep;
}

// One of Geant4's two processes, whose photons of a step become gensteps if the taker agrees.
template <class Process> class Emitter : public Process {
  public:
    Emitter(const LightTaker &taker, const char *model)
        : taker_(taker), model_(G4PhysicsModelCatalog::GetModelID(model)) {}

    G4VParticleChange *PostStepDoIt(const G4Track &track, const G4Step &step) override {
        if (!this->GetStackPhotons() || !has_gensteps(*track.GetMaterial()) ||
            !taker_.takes(step) || !has_sure_middle(step))
            return Process::PostStepDoIt(track, step);
        this->SetStackPhotons(false);
        G4VParticleChange *change = Process::PostStepDoIt(track, step);
        this->SetStackPhotons(true);
        if (this->GetNumPhotons() <= 0) return change;

        auto *light = new StepLight;
        add_gensteps(track, step, light->gensteps);
        const G4StepPoint &start = *step.GetPreStepPoint();
        auto *particle = new G4DynamicParticle(G4QuasiOpticalPhoton::Definition(), {0, 0, 1}, eV);
        auto *carrier = new G4Track(particle, start.GetGlobalTime(), start.GetPosition());
        carrier->SetTouchableHandle(start.GetTouchableHandle());
        carrier->SetCreatorModelID(model_);
        carrier->SetUserInformation(light);
        change->SetNumberOfSecondaries(1);
        change->AddSecondary(carrier);
        return change;
    }

  protected:
    const LightTaker &taker_;

  private:
    virtual bool has_gensteps(const G4Material &material) const = 0;
    virtual void add_gensteps(const G4Track &, const G4Step &, std::vector<navray_genstep> &) = 0;

    int model_;
};

class Cerenkov : public Emitter<G4Cerenkov> {
  public:
    explicit Cerenkov(const LightTaker &taker) : Emitter(taker, "model_Cerenkov") {}

  private:
    bool has_gensteps(const G4Material &material) const override {
        return property(&material, kRINDEX);
    }

    void add_gensteps(const G4Track &track, const G4Step &step,
                      std::vector<navray_genstep> &gensteps) override {
        const G4StepPoint &start = *step.GetPreStepPoint(), &end = *step.GetPostStepPoint();
        G4MaterialPropertyVector *index = property(track.GetMaterial(), kRINDEX);
        const auto yield = [&](const G4StepPoint &point) {
            const double charge = track.GetDefinition()->GetPDGCharge();
            return GetAverageNumberOfPhotons(charge, point.GetBeta(), track.GetMaterial(), index);
        };
        navray_genstep genstep = genstep_along(step, NAVRAY_GENSTEP_CERENKOV, GetNumPhotons());
        const double inverse_beta = 2 / (start.GetBeta() + end.GetBeta());
        const double widest_cos = inverse_beta / index->GetMaxValue();
        navray_cerenkov &light = genstep.light.cerenkov;
        light.inverse_beta = inverse_beta;
        light.wavelengths[0] = h_Planck * c_light / index->GetMaxEnergy() / nm;
        light.wavelengths[1] = h_Planck * c_light / index->GetMinEnergy() / nm;
        light.widest_cos = widest_cos;
        light.widest_sin_squared = (1 - widest_cos) * (1 + widest_cos);
        light.yields[0] = yield(start);
        light.yields[1] = yield(end);
        light.end_speed = end.GetVelocity();
        genstep.speed = start.GetVelocity();
        if (std::max(light.yields[0], light.yields[1]) > 0) gensteps.push_back(genstep);
    }
};

class Scintillation : public Emitter<G4Scintillation> {
  public:
    explicit Scintillation(const LightTaker &taker) : Emitter(taker, "model_Scintillation") {
        AddSaturation(G4LossTableManager::Instance()->EmSaturation());
    }

    G4VParticleChange *PostStepDoIt(const G4Track &track, const G4Step &step) override {
        G4VParticleChange *change = Emitter::PostStepDoIt(track, step);
        // Geant4's would give a photon that was just refracted the speed of the material behind it.
        if (taker_.is_on() && track.GetDefinition() == G4OpticalPhoton::Definition())
            aParticleChange.ProposeVelocity(step.GetPostStepPoint()->GetVelocity());
        return change;
    }

    G4VParticleChange *AtRestDoIt(const G4Track &track, const G4Step &step) override {
        return PostStepDoIt(track, step);
    }

  private:
    // A photon's G4ScintillationTrackInformation comes only from Geant4's own making.
    bool has_gensteps(const G4Material &material) const override {
        return !GetScintillationTrackInfo() && property(&material, kSCINTILLATIONCOMPONENT1);
    }

    void add_gensteps(const G4Track &track, const G4Step &step,
                      std::vector<navray_genstep> &gensteps) override {
        const G4Material *material = track.GetMaterial();
        const G4MaterialPropertiesTable &table = *material->GetMaterialPropertiesTable();
        const int components = table.GetProperty(kSCINTILLATIONCOMPONENT3)   ? 3
                               : table.GetProperty(kSCINTILLATIONCOMPONENT2) ? 2
                                                                             : 1;
        std::array<double, 3> shares{}, decay_times{};
        if (GetScintillationByParticleType()) {
            GetScintillationYieldByParticleType(track, step, shares[0], shares[1], shares[2],
                                                decay_times[0], decay_times[1], decay_times[2]);
        } else {
            shares = {constant(material, kSCINTILLATIONYIELD1, 1),
                      constant(material, kSCINTILLATIONYIELD2, 0),
                      constant(material, kSCINTILLATIONYIELD3, 0)};
            const int keys[] = {kSCINTILLATIONTIMECONSTANT1, kSCINTILLATIONTIMECONSTANT2,
                                kSCINTILLATIONTIMECONSTANT3};
            for (int k = 0; k < components; ++k) decay_times[k] = table.GetConstProperty(keys[k]);
        }
        const int rise_keys[] = {kSCINTILLATIONRISETIME1, kSCINTILLATIONRISETIME2,
                                 kSCINTILLATIONRISETIME3};
        const double all_shares = shares[0] + shares[1] + shares[2];
        for (int k = 0, left = GetNumPhotons(); k < components; ++k) {
            // Geant4 rounds each share down. Only the last of one or two takes the rest.
            const bool takes_rest = k == components - 1 && components < 3;
            const int photons = takes_rest ? left : int(shares[k] / all_shares * GetNumPhotons());
            left -= photons;
            if (photons <= 0) continue;
            navray_genstep genstep = genstep_along(step, NAVRAY_GENSTEP_SCINTILLATION, photons);
            genstep.speed =
                (step.GetPreStepPoint()->GetVelocity() + step.GetPostStepPoint()->GetVelocity()) /
                2;
            const float rise_time = GetFiniteRiseTime() ? table.GetConstProperty(rise_keys[k]) : 0;
            navray_scintillation &light = genstep.light.scintillation;
            light = {uint32_t(k), {1, NAVRAY_GENSTEP_RISE, 0}, float(decay_times[k])};
            std::memcpy(&light.spare[2], &rise_time, sizeof rise_time);
            gensteps.push_back(genstep);
        }
    }
};

} // namespace

G4VProcess *new_cerenkov(const LightTaker &taker) { return new Cerenkov(taker); }
G4VProcess *new_scintillation(const LightTaker &taker) { return new Scintillation(taker); }

} // namespace navray::detail
