#include "commands.hh"

#include <G4UIparameter.hh>

namespace navray::detail {

Commands::Commands(Settings &settings) : settings_(settings) {
    folder_.SetGuidance("Optical photons in navray.");
    add("offload",
        "Whether navray follows the photons; compare has both do so, and keeps Geant4's.",
        {{"mode", 's', "on off compare"}});
    add("device", "auto, cpu, cuda or cuda:N.", {{"name", 's'}});
    add("threads", "navray's threads on the CPU; 0 for as many as Geant4 has.",
        {{"count", 'i', nullptr, "count >= 0 && count <= 4096"}});
    add("precision", "The precision of navray's transport.", {{"name", 's', "f32 f64"}});
    add("writeGeometry", "Keeps the GDML that navray is given at the next run.", {{"file", 's'}});
    add("ignoreActions", "Promises that the user actions need not see optical photons.",
        {{"flag", 'b'}});
    add("onlyDetections",
        "Promises that the tracking and stepping actions score only photons' births and "
        "detections.",
        {{"flag", 'b'}});
    add("detector", "Which steps of optical photons a sensitive detector needs.",
        {{"name", 's'}, {"needs", 's', "steps deposits none"}});
}

void Commands::add(const char *name, const char *guidance,
                   std::initializer_list<Parameter> parameters) {
    const std::string path = std::string("/navray/") + name;
    // All threads read the one copy of the settings, so no command is broadcast.
    auto &command = *commands_.emplace_back(new G4UIcommand(path.c_str(), this, false));
    command.SetGuidance(guidance);
    command.AvailableForStates(G4State_PreInit, G4State_Idle);
    for (const Parameter &given : parameters) {
        auto *parameter = new G4UIparameter(given.name, given.type, false);
        if (given.choices) parameter->SetParameterCandidates(given.choices);
        if (given.range) parameter->SetParameterRange(given.range);
        command.SetParameter(parameter);
    }
}

void Commands::SetNewValue(G4UIcommand *command, G4String value) {
    const G4String &name = command->GetCommandName();
    if (name == "offload") {
        settings_.mode = value == "on" ? Mode::on : value == "off" ? Mode::off : Mode::compare;
    } else if (name == "device") {
        settings_.device = value;
    } else if (name == "threads") {
        settings_.threads = G4UIcommand::ConvertToInt(value);
    } else if (name == "precision") {
        settings_.precision = value;
    } else if (name == "writeGeometry") {
        settings_.geometry_file = G4StrUtil::strip_copy(value, '"');
    } else if (name == "ignoreActions") {
        settings_.ignores_actions = G4UIcommand::ConvertToBool(value);
    } else if (name == "onlyDetections") {
        settings_.only_detections = G4UIcommand::ConvertToBool(value);
    } else {
        const size_t gap = value.rfind(' ');
        const G4String detector = G4StrUtil::strip_copy(value.substr(0, gap), '"');
        const G4String needs = value.substr(gap + 1);
        settings_.detectors[detector] = needs == "steps"  ? Needs::steps
                                        : needs == "none" ? Needs::none
                                                          : Needs::deposits;
    }
}

} // namespace navray::detail
