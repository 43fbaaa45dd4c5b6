// The commands of /navray/.
#pragma once

#include "settings.hh"

#include <G4UIdirectory.hh>
#include <G4UImessenger.hh>

#include <initializer_list>

namespace navray::detail {

class Commands : public G4UImessenger {
  public:
    explicit Commands(Settings &settings);
    void SetNewValue(G4UIcommand *command, G4String value) override;

  private:
    struct Parameter {
        const char *name;
        char type;
        const char *choices = nullptr, *range = nullptr;
    };
    void add(const char *name, const char *guidance, std::initializer_list<Parameter> parameters);

    Settings &settings_;
    G4UIdirectory folder_{"/navray/", false};
    std::vector<std::unique_ptr<G4UIcommand>> commands_;
};

} // namespace navray::detail
