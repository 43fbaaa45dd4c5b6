#include "gdml.hh"

#include "messages.hh"
#include "optics.hh"
#include "properties.hh"
#include "solids.hh"

#include <G4NavigationHistory.hh>
#include <G4TouchableHistory.hh>
#include <G4VPVParameterisation.hh>
#include <G4VSolid.hh>

namespace navray::detail {

namespace {

// As many as navray's reader takes.
constexpr size_t most_placements = 2'000'000, most_borders = 5'000'000;

class StructureWriter {
  public:
    StructureWriter(const G4LogicalVolume &world, const Settings &settings,
                    const PhotonProcesses &processes)
        : settings_(settings), processes_(processes), properties_(names_, processes),
          roles_(world) {}

    Description write(G4VPhysicalVolume &world) {
        history_.SetFirstEntry(&world);
        const std::string top = write_placed(*world.GetLogicalVolume());
        placements_[&world].push_back(top + "_PV");
        roles_.check_names(settings_);
        write_borders();

        Description description{std::move(roles_)};
        description.gdml = "<gdml>\n<define>\n" + properties_.defines + solids_.defines +
                           "</define>\n<materials>\n" + properties_.materials +
                           "</materials>\n<solids>\n" + solids_.solids + properties_.surfaces +
                           "</solids>\n<structure>\n" + volumes_ + surfaces_ + "</structure>\n" +
                           Element("setup").set("name", "Default").refer("world", top).text() +
                           "</gdml>\n";
        description.optics = "version: 1\n";
        if (!properties_.coatings.empty())
            description.optics += "surfaces:\n" + properties_.coatings;
        if (has_handed_) description.optics += "sensors: [{tag: Geant4, efficiency: 1}]\n";
        const bool is_fixed = properties_.has_fixed_delays.value_or(false);
        description.physics = is_fixed ? R"({"shifter_delay": "fixed"})" : "{}";
        description.has_first_shifter = properties_.has_first_shifter;
        return description;
    }

  private:
    // Whether what lies in it depends on the copy numbers above it.
    bool is_nested(const G4LogicalVolume &volume) {
        if (const auto known = nested_.find(&volume); known != nested_.end()) return known->second;
        bool found = false;
        for (size_t index = 0; index < volume.GetNoDaughters(); ++index) {
            const G4VPhysicalVolume &daughter = *volume.GetDaughter(index);
            found |= daughter.IsParameterised() && daughter.GetParameterisation()->IsNested();
            found |= is_nested(*daughter.GetLogicalVolume());
        }
        return nested_[&volume] = found;
    }

    std::string write_placed(G4LogicalVolume &volume) {
        return write_shared(volume, solids_.write(*volume.GetSolid()), volume.GetMaterial());
    }

    std::string write_shared(G4LogicalVolume &volume, const std::string &solid,
                             const G4Material *material) {
        if (is_nested(volume)) return write_volume(volume, solid, material);
        std::string &name = written_[{&volume, solid, material}];
        if (name.empty()) name = write_volume(volume, solid, material);
        return name;
    }

    std::string write_volume(G4LogicalVolume &volume, const std::string &solid,
                             const G4Material *material) {
        if (!material) stop("The volume " + in_quotes(volume.GetName()) + " has no material.");
        const std::string name = names_.unique(volume.GetName());
        Element element("volume");
        element.set("name", name).refer("materialref", properties_.write(*material));
        element.refer("solidref", solid);
        for (size_t index = 0; index < volume.GetNoDaughters(); ++index) {
            G4VPhysicalVolume &daughter = *volume.GetDaughter(index);
            if (daughter.VolumeType() == kExternal)
                stop("The volume " + in_quotes(daughter.GetName()) +
                     " has a navigator of its own.");
            if (daughter.IsParameterised()) add_parameterised(element, daughter);
            else if (daughter.IsReplicated()) add_replicas(element, daughter);
            else
                add_copy(element, daughter, daughter.GetCopyNo(), daughter.GetTranslation(),
                         [&] { return write_placed(*daughter.GetLogicalVolume()); });
        }
        if (roles_.assign(volume, material, settings_, processes_) == Role::handed) {
            element.add(Element("auxiliary").set("auxtype", "SensDet").set("auxvalue", "Geant4"));
            has_handed_ = true;
        } else if (const auto *skin = G4LogicalSkinSurface::GetSurface(&volume)) {
            surfaces_ += surface_element("skinsurface", *skin).refer("volumeref", name).text();
        }
        volumes_ += element.text();
        return name;
    }

    template <class Write>
    void add_copy(Element &mother, G4VPhysicalVolume &daughter, int copy, G4ThreeVector position,
                  Write write) {
        const G4RotationMatrix turn =
            daughter.GetRotation() ? *daughter.GetRotation() : G4RotationMatrix();
        if (turn.colX().cross(turn.colY()).dot(turn.colZ()) < 0)
            stop("The rotation of " + in_quotes(daughter.GetName()) +
                 " is a reflection; G4ReflectionFactory places those.");
        if (++placed_ > most_placements)
            stop("With the copies of " + in_quotes(daughter.GetName()) + " there are over " +
                 std::to_string(most_placements) + " placements, which is navray's limit.");
        history_.NewLevel(&daughter, daughter.VolumeType(), copy);
        const std::string volume = write(), name = names_.unique(daughter.GetName());
        history_.BackLevel();
        placements_[&daughter].push_back(name);
        mother.add(
            Element("physvol").set("name", name).refer("volumeref", volume).place(position, turn));
    }

    void add_parameterised(Element &mother, G4VPhysicalVolume &daughter) {
        G4VPVParameterisation &rule = *daughter.GetParameterisation();
        const G4TouchableHistory above(history_);
        for (int copy = 0; copy < daughter.GetMultiplicity(); ++copy) {
            G4VSolid &solid = *rule.ComputeSolid(copy, &daughter);
            solid.ComputeDimensions(&rule, copy, &daughter);
            rule.ComputeTransformation(copy, &daughter);
            const G4Material *material = rule.ComputeMaterial(copy, &daughter, &above);
            // The parameterisation of a division below this one looks at its mother's solid.
            daughter.GetLogicalVolume()->SetSolid(&solid);
            add_copy(mother, daughter, copy, daughter.GetTranslation(), [&] {
                return write_shared(*daughter.GetLogicalVolume(), solids_.write_as_it_is_now(solid),
                                    material);
            });
        }
    }

    void add_replicas(Element &mother, G4VPhysicalVolume &daughter) {
        EAxis axis;
        int count;
        double width, offset;
        bool fills;
        daughter.GetReplicationData(axis, count, width, offset, fills);
        G4LogicalVolume &volume = *daughter.GetLogicalVolume();
        if (is_nested(volume)) {
            if (axis > kZAxis)
                stop("The replicas " + in_quotes(daughter.GetName()) +
                     " hold a nested parameterisation, which navray takes only along x, y or z.");
            for (int copy = 0; copy < count; ++copy) {
                G4ThreeVector position;
                position[axis] = width * (copy - (count - 1) / 2.0);
                add_copy(mother, daughter, copy, position, [&] { return write_placed(volume); });
            }
            return;
        }
        // Replicas are named after their volume, so they share it with no others.
        const std::string name =
            write_volume(volume, solids_.write(*volume.GetSolid()), volume.GetMaterial());
        placements_[&daughter].push_back(name + "_PV");
        const char *direction = axis == kRho     ? "rho"
                                : axis == kPhi   ? "phi"
                                : axis == kXAxis ? "x"
                                : axis == kYAxis ? "y"
                                                 : "z";
        const char *unit = axis == kPhi ? "rad" : "mm";
        Element along("replicate_along_axis");
        along.add(Element("direction").set(direction, 1));
        along.add(Element("width").set("value", width).set("unit", unit));
        along.add(Element("offset").set("value", offset).set("unit", unit));
        mother.add(Element("replicavol").set("number", count).refer("volumeref", name).add(along));
    }

    Element surface_element(const char *tag, const G4LogicalSurface &surface) {
        const std::string name = names_.unique(surface.GetName());
        return Element(tag).set("name", name).set("surfaceproperty", properties_.write(surface));
    }

    void write_borders() {
        // In the order of their making, since the table's follows addresses.
        std::map<size_t, const G4LogicalBorderSurface *> borders;
        for (const auto &[sides, border] : *G4LogicalBorderSurface::GetSurfaceTable())
            if (placements_.count(sides.first) > 0 && placements_.count(sides.second) > 0)
                borders[border->GetIndex()] = border;
        size_t pairs = 0;
        for (const auto &[index, border] : borders) {
            const auto &starts = placements_[border->GetVolume1()],
                       &ends = placements_[border->GetVolume2()];
            if ((pairs += starts.size() * ends.size()) > most_borders)
                stop("With the border " + in_quotes(border->GetName()) + ", over " +
                     std::to_string(most_borders) +
                     " pairs of volumes have one, which is navray's limit.");
            for (const std::string &from : starts)
                for (const std::string &to : ends)
                    surfaces_ += surface_element("bordersurface", *border)
                                     .refer("physvolref", from)
                                     .refer("physvolref", to)
                                     .text();
        }
    }

    const Settings &settings_;
    const PhotonProcesses &processes_;
    Names names_;
    SolidWriter solids_{names_};
    PropertyWriter properties_;
    Roles roles_;
    G4NavigationHistory history_;
    std::string volumes_, surfaces_;
    std::map<std::tuple<const G4LogicalVolume *, std::string, const G4Material *>, std::string>
        written_;
    std::unordered_map<const G4LogicalVolume *, bool> nested_;
    std::unordered_map<const G4VPhysicalVolume *, std::vector<std::string>> placements_;
    size_t placed_ = 0;
    bool has_handed_ = false;
};

} // namespace

Description describe(G4VPhysicalVolume &world, const Settings &settings,
                     const PhotonProcesses &processes) {
    return StructureWriter(*world.GetLogicalVolume(), settings, processes).write(world);
}

} // namespace navray::detail
