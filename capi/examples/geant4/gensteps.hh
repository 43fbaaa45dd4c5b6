// Turns Geant4's steps into gensteps. Geant4 still decides how many photons each step makes.
#pragma once

#include <G4Cerenkov.hh>
#include <G4Material.hh>
#include <G4PhysicalConstants.hh>
#include <G4ProcessTable.hh>
#include <G4Scintillation.hh>
#include <G4Step.hh>
#include <G4SystemOfUnits.hh>
#include <navray.h>

#include <algorithm>
#include <vector>

// Geant4's own units of length and time are navray's.
inline navray_genstep genstep_along(const G4Step &step, uint32_t kind, uint32_t photons) {
    const G4StepPoint &start = *step.GetPreStepPoint();
    navray_genstep genstep{};
    genstep.kind = kind;
    genstep.photons = photons;
    for (int axis = 0; axis < 3; ++axis) {
        genstep.position[axis] = start.GetPosition()[axis];
        genstep.displacement[axis] = step.GetDeltaPosition()[axis];
    }
    genstep.time = start.GetGlobalTime();
    genstep.length = step.GetStepLength();
    genstep.charge = step.GetTrack()->GetDefinition()->GetPDGCharge() / eplus;
    return genstep;
}

inline void add_cerenkov(const G4Step &step, const G4Cerenkov &process,
                         std::vector<navray_genstep> &gensteps) {
    if (process.GetNumPhotons() <= 0) return;
    const G4StepPoint &start = *step.GetPreStepPoint(), &end = *step.GetPostStepPoint();
    const G4Material *material = start.GetMaterial();
    auto *index = material->GetMaterialPropertiesTable()->GetProperty(kRINDEX);

    auto genstep = genstep_along(step, NAVRAY_GENSTEP_CERENKOV, process.GetNumPhotons());
    const double charge = genstep.charge * eplus;
    const double inverse_beta = 2 / (start.GetBeta() + end.GetBeta());
    double largest_index = 0;
    for (size_t point = 0; point < index->GetVectorLength(); ++point)
        largest_index = std::max(largest_index, (*index)[point]);
    const double widest_cos = inverse_beta / largest_index;

    navray_cerenkov &light = genstep.light.cerenkov;
    light.inverse_beta = inverse_beta;
    light.wavelengths[0] = h_Planck * c_light / index->GetMaxEnergy() / nm;
    light.wavelengths[1] = h_Planck * c_light / index->GetMinEnergy() / nm;
    light.widest_cos = widest_cos;
    light.widest_sin_squared = (1 - widest_cos) * (1 + widest_cos);
    light.yields[0] = process.GetAverageNumberOfPhotons(charge, start.GetBeta(), material, index);
    light.yields[1] = process.GetAverageNumberOfPhotons(charge, end.GetBeta(), material, index);
    light.end_speed = end.GetVelocity();
    genstep.speed = start.GetVelocity();
    gensteps.push_back(genstep);
}

// One genstep for each component. Rise times and yields by particle type are left out.
inline void add_scintillation(const G4Step &step, const G4Scintillation &process,
                              std::vector<navray_genstep> &gensteps) {
    const int photons = process.GetNumPhotons();
    if (photons <= 0) return;
    const G4StepPoint &start = *step.GetPreStepPoint(), &end = *step.GetPostStepPoint();
    const auto &table = *start.GetMaterial()->GetMaterialPropertiesTable();
    const auto constant = [&](int key, double otherwise) {
        return table.ConstPropertyExists(key) ? table.GetConstProperty(key) : otherwise;
    };
    const int spectra[] = {kSCINTILLATIONCOMPONENT1, kSCINTILLATIONCOMPONENT2,
                           kSCINTILLATIONCOMPONENT3};
    const int decay_times[] = {kSCINTILLATIONTIMECONSTANT1, kSCINTILLATIONTIMECONSTANT2,
                               kSCINTILLATIONTIMECONSTANT3};
    const double shares[] = {constant(kSCINTILLATIONYIELD1, 1), constant(kSCINTILLATIONYIELD2, 0),
                             constant(kSCINTILLATIONYIELD3, 0)};
    const double all_shares = shares[0] + shares[1] + shares[2];
    const int last = table.GetProperty(spectra[2]) ? 2 : table.GetProperty(spectra[1]) ? 1 : 0;

    for (int component = 0, left = photons; component <= last; ++component) {
        const int count = component == last ? left : int(shares[component] / all_shares * photons);
        left -= count;
        if (count == 0) continue;
        auto genstep = genstep_along(step, NAVRAY_GENSTEP_SCINTILLATION, count);
        genstep.speed = (start.GetVelocity() + end.GetVelocity()) / 2;
        genstep.light.scintillation.component = component;
        genstep.light.scintillation.spare[0] = 1; // It counts from 0.
        genstep.light.scintillation.decay_time = constant(decay_times[component], 0);
        gensteps.push_back(genstep);
    }
}

template <class Process> Process *process_of(const G4Step &step, const char *name) {
    const G4ParticleDefinition *particle = step.GetTrack()->GetDefinition();
    return dynamic_cast<Process *>(G4ProcessTable::GetProcessTable()->FindProcess(name, particle));
}

// Call this from a stepping action, for every particle but optical photons.
inline void add_gensteps(const G4Step &step, std::vector<navray_genstep> &gensteps) {
    if (!step.GetPreStepPoint()->GetMaterial()->GetMaterialPropertiesTable()) return;
    // A step at rest does not ask the Cerenkov process, whose count is then the last step's.
    const auto *cerenkov = process_of<G4Cerenkov>(step, "Cerenkov");
    if (cerenkov && step.GetStepLength() > 0) add_cerenkov(step, *cerenkov, gensteps);
    if (const auto *scintillation = process_of<G4Scintillation>(step, "Scintillation"))
        add_scintillation(step, *scintillation, gensteps);
}
